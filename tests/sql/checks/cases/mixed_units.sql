-- # invoices in four currencies
-- data: billing
-- warning: mixes amounts in “CHF”, “EUR”, “GBP” and “USD”
SELECT SUM(amount_cents) FROM invoices
-- fixed:
SELECT SUM(amount_cents), currency FROM invoices GROUP BY currency

-- # an average in groups
-- data: billing
-- warning: invoice amount cents
SELECT status, AVG(amount_cents / 100.0) FROM invoices GROUP BY status
-- fixed:
SELECT status, AVG(amount_cents / 100.0), currency FROM invoices GROUP BY status, currency

-- # a view that does not show the currency
-- data: billing
-- warning: mixes amounts
SELECT SUM(amount_cents) FROM billed

-- # sums of one currency each, added up in the next step
-- data: billing
-- warning: mixes amounts
WITH own AS (SELECT account_id, SUM(amount_cents) AS x FROM invoices GROUP BY account_id) SELECT SUM(x) FROM own

-- # lines in the currency of their invoice
-- data: billing
-- warning: invoice line price
SELECT SUM(price) FROM invoice_lines

-- # cents added to dollars
-- data: billing
-- warning: are in different units
SELECT amount_cents + fee_usd FROM invoices

-- # each currency apart
-- data: billing
SELECT currency, SUM(amount_cents) FROM invoices GROUP BY currency

-- # one currency
-- data: billing
SELECT SUM(amount_cents), SUM(CASE WHEN currency = 'EUR' THEN net_cents END) FROM invoices WHERE currency = 'EUR'

-- # each account has one currency in the data
-- data: billing
SELECT account_id, SUM(amount_cents) FROM invoices GROUP BY account_id

-- # converted in a step
-- data: billing
WITH usd AS (SELECT i.amount_cents * f.usd_rate AS x FROM invoices i JOIN fx_rates f ON f.currency = i.currency AND f.month = '2025-01-01')
SELECT SUM(x) FROM usd

-- # converted after summing
-- data: billing
WITH own AS (SELECT currency, SUM(amount_cents) AS x FROM invoices GROUP BY currency)
SELECT SUM(x * CASE currency WHEN 'EUR' THEN 1 ELSE 2 END) FROM own

-- # a column in a currency of its own, and a count
-- data: billing
SELECT SUM(fee_usd), COUNT(amount_cents), SUM(CASE WHEN amount_cents > 0 THEN 1 ELSE 0 END) FROM invoices

-- # converted by a factor from a list of rates
-- data: billing
WITH r AS (SELECT currency, usd_rate AS k FROM fx_rates WHERE month = '2025-01-01' UNION ALL SELECT 'XXX', 1),
usd AS (SELECT i.amount_cents * r.k AS x FROM invoices i JOIN r ON r.currency = i.currency) SELECT SUM(x) FROM usd

-- # a ratio of two amounts has no currency
-- data: billing
SELECT AVG(net_cents * 1.0 / amount_cents) FROM invoices
