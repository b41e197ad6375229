-- # the opposite of the agreed filter
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
-- warning: keeps only what that leaves out: 24 rows
SELECT COUNT(*) FROM invoices WHERE status = 'cancelled'
-- fixed:
SELECT 96

-- # no filter, in a step
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
-- warning: takes in 24 rows
-- step: i
WITH i AS (SELECT fee_usd FROM invoices) SELECT COUNT(*) FROM i
-- fixed:
SELECT 96

-- # another value left out
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
-- warning: takes in 24 rows
SELECT COUNT(*) FROM invoices WHERE status <> 'open'
-- fixed:
SELECT 72

-- # the lines of what is left out
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
-- warning: 48 rows
SELECT COUNT(*) FROM invoice_lines
-- fixed:
SELECT 192

-- # a view without the filter
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
-- warning: 24 rows
SELECT COUNT(*) FROM all_billed

-- # a view that applies the filter
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
SELECT COUNT(*) FROM billed

-- # the same rows in other words
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
SELECT COUNT(*) FROM invoices WHERE UPPER(status) IN ('PAID', 'OPEN')

-- # left out in a later step
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
WITH i AS (SELECT status AS s FROM invoices) SELECT COUNT(*) FROM i WHERE s <> 'cancelled'

-- # left out inside the figure
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
SELECT SUM(CASE WHEN status = 'cancelled' THEN 0 ELSE fee_usd END) FROM invoices

-- # left out by a list
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
SELECT COUNT(*) FROM invoices WHERE invoice_id NOT IN (SELECT invoice_id FROM invoices WHERE status = 'cancelled')

-- # shown apart
-- data: billing
-- agreed: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
-- note: 24 rows
SELECT status, COUNT(*) FROM invoices GROUP BY status

-- # a memory that the question overrules
-- data: billing
-- question: How many cancelled invoices are there?
-- remembered: {"kind": "filter", "condition": "invoices.status <> 'cancelled'"}
-- note: 24 rows
SELECT COUNT(*) FROM invoices WHERE status = 'cancelled'
-- fixed:
SELECT 96

-- # a filter where all rows count
-- data: billing
-- agreed: {"kind": "all_rows", "column": "invoices.status"}
-- warning: leaves out 24 rows
SELECT COUNT(*) FROM invoices WHERE status <> 'cancelled'
-- fixed:
SELECT 120

-- # only some of the agreed values
-- data: billing
-- agreed: {"kind": "value", "term": "DACH", "condition": "accounts.country IN ('Germany', 'Italy')"}
-- warning: leaves out 4 rows
SELECT COUNT(*) FROM accounts WHERE country = 'Germany'
-- fixed:
SELECT 8

-- # all but the agreed values
-- data: billing
-- agreed: {"kind": "value", "term": "DACH", "condition": "accounts.country IN ('Germany', 'Italy')"}
-- warning: leaves out 8 rows
SELECT COUNT(*) FROM accounts WHERE country NOT IN ('Germany', 'Italy')
-- fixed:
SELECT 8

-- # the agreed values, which the question leaves out
-- data: billing
-- question: How many accounts are outside DACH?
-- agreed: {"kind": "value", "term": "DACH", "condition": "accounts.country IN ('Germany', 'Italy')"}
SELECT COUNT(*) FROM accounts WHERE country NOT IN ('Germany', 'Italy')

-- # another column than a memory says
-- data: billing
-- question: What is our revenue?
-- remembered: {"kind": "column", "term": "revenue", "column": "invoices.net_cents"}
-- warning: uses invoice amount cents instead of invoice net cents
SELECT SUM(amount_cents) FROM invoices
-- fixed:
SELECT SUM(net_cents) FROM invoices

-- # an inherited meaning that the follow-up does not need
-- data: billing
-- question: And how many invoices is that?
-- remembered: {"kind": "column", "term": "revenue", "column": "invoices.net_cents"}
SELECT COUNT(*) FROM invoices

-- # another date
-- data: billing
-- agreed: {"kind": "date", "column": "invoices.due_on"}
-- warning: instead of “due on” in invoices
SELECT COUNT(*) FROM invoices WHERE issued_on < '2024-01-20' OR issued_on > '2026-06-25'
-- fixed:
SELECT 4

-- # another period
-- data: billing
-- agreed: {"kind": "period", "term": "the year", "first": "2026-01-01", "after": "2027-01-01"}
-- warning: in 2025
SELECT COUNT(*) FROM invoices WHERE issued_on >= '2025-01-01' AND issued_on < '2026-01-01'
-- fixed:
SELECT 24

-- # another key
-- data: billing
-- agreed: {"kind": "join", "term": "account", "table": "accounts", "join": "invoices.account_id = accounts.account_id"}
-- warning: instead of invoice account id
SELECT COUNT(*) FROM invoices i JOIN accounts a ON a.account_id = i.fee_usd
-- fixed:
SELECT 120

-- # a table that is not read
-- data: billing
-- agreed: {"kind": "table", "term": "bills", "table": "invoice_lines"}
-- warning: does not use invoice lines
SELECT COUNT(*) FROM invoices
