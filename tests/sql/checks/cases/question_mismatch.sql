-- # another year
-- data: billing
-- question: How many invoices did we issue in Germany last year?
-- warning: about “last year” (2025), but the query takes “issued on” in invoices in 2024
SELECT COUNT(*) FROM invoices i JOIN accounts a ON a.account_id = i.account_id WHERE a.country = 'Germany' AND issued_on >= '2024-01-01' AND issued_on < '2025-01-01' AND invoice_id > 3
-- fixed:
SELECT 16

-- # another country
-- data: billing
-- question: How many invoices did we issue in Germany last year?
-- warning: about “Germany”, but the query keeps the rows where account country is “France”
SELECT COUNT(*) FROM invoices i JOIN accounts a ON a.account_id = i.account_id WHERE a.country = 'France' AND issued_on >= '2025-01-01' AND issued_on < '2026-01-01' AND i.invoice_id < 49
-- fixed:
SELECT 1

-- # both as asked
-- data: billing
-- question: How many invoices did we issue in Germany last year?
SELECT COUNT(*) FROM invoices i JOIN accounts a ON a.account_id = i.account_id WHERE LOWER(a.country) = 'germany' AND issued_on BETWEEN '2025-01-01' AND '2025-12-31'

-- # in Italian, through a view
-- data: billing
-- question: Quante fatture in Germania l'anno scorso?
-- warning: “Germania”
SELECT COUNT(*) FROM billed WHERE country = 'Italy' AND issued_on >= '2025-01-01' AND issued_on < '2026-01-01' AND invoice_id < 50
-- fixed:
SELECT 1

-- # a quarter in Italian
-- data: billing
-- question: Quante fatture nel primo trimestre del 2025?
-- warning: “primo trimestre del 2025”
SELECT COUNT(*) FROM invoices WHERE issued_on >= '2025-04-01' AND issued_on < '2025-06-01'
-- fixed:
SELECT 12

-- # the year by its number
-- data: billing
-- question: How many invoices in 2026?
-- on: duckdb postgres mysql
-- warning: in 2024
SELECT COUNT(*) FROM invoices WHERE EXTRACT(YEAR FROM issued_on) = 2024
-- fixed:
SELECT 24

-- # the month as text
-- data: billing
-- question: How many invoices in March 2025?
-- on: sqlite
-- warning: in April 2025
SELECT MIN(invoice_id) FROM invoices WHERE strftime('%Y-%m', issued_on) = '2025-04'
-- fixed:
SELECT 56

-- # the dates kept in a step of their own
-- data: billing
-- question: How many invoices in 2026?
-- on: sqlite
-- warning: in 2024
WITH p AS (SELECT '2024-01-01' AS a, '2025-01-01' AS b) SELECT COUNT(*) FROM invoices, p WHERE issued_on >= p.a AND issued_on < p.b
-- fixed:
SELECT 24

-- # a period without its end
-- data: billing
-- question: How many invoices last year?
-- warning: also takes 24 rows
SELECT COUNT(*) FROM invoices WHERE issued_on >= '2025-01-01'
-- fixed:
SELECT 48

-- # a part of the period
-- data: billing
-- question: How many invoices in 2025?
-- warning: leaves out 24 rows
SELECT COUNT(*) FROM invoices WHERE issued_on >= '2025-01-01' AND issued_on < '2025-07-01'
-- fixed:
SELECT 48

-- # no period at all
-- data: billing
-- question: What were our fees in 2025?
-- warning: also takes 72 rows
SELECT SUM(fee_usd) FROM all_billed
-- fixed:
SELECT 2400

-- # no filter on the value
-- data: billing
-- question: How many accounts are in Italy?
-- warning: lets in 8 rows too many
SELECT COUNT(*) FROM accounts
-- fixed:
SELECT 4

-- # a value of a table that is not read
-- data: billing
-- question: How many invoices went to France?
-- warning: does not look at account country
SELECT COUNT(*) FROM invoices

-- # an ordinary word beside its table
-- data: billing
-- question: How many cancelled invoices are there?
-- warning: no filter on invoice status
SELECT COUNT(*) FROM invoices
-- fixed:
SELECT 24

-- # the value is left out instead
-- data: billing
-- question: How many accounts are in Italy?
-- warning: leaves that out
SELECT COUNT(*) FROM accounts WHERE country <> 'Italy'
-- fixed:
SELECT 4

-- # the value is kept instead
-- data: billing
-- question: Quanti account abbiamo, esclusa la Francia?
-- warning: keeps only that
SELECT COUNT(*) FROM accounts WHERE country = 'France'
-- fixed:
SELECT 8

-- # the others are listed
-- data: billing
-- question: How many accounts are not in Italy?
SELECT COUNT(*) FROM accounts WHERE country IN ('Germany', 'France')

-- # a share of all
-- data: billing
-- question: What share of accounts is in Italy?
SELECT AVG(CASE WHEN country = 'Italy' THEN 1.0 ELSE 0 END) FROM accounts

-- # growth needs the year before
-- data: billing
-- question: How much did invoices grow in 2025?
SELECT SUM(CASE WHEN issued_on >= '2025-01-01' THEN 1 ELSE -1 END) FROM invoices WHERE issued_on >= '2024-01-01' AND issued_on < '2026-01-01'

-- # a limit rather than a period
-- data: billing
-- question: How many invoices before 2025?
SELECT COUNT(*) FROM invoices WHERE issued_on < '2025-01-01'

-- # a part of the year that is asked for in words
-- data: billing
-- question: How many invoices in the summer of 2025?
SELECT COUNT(*) FROM invoices WHERE issued_on >= '2025-06-01' AND issued_on < '2025-09-01'

-- # a range of months
-- data: billing
-- question: How many invoices from January to May 2026?
SELECT COUNT(*) FROM invoices WHERE issued_on >= '2026-01-01' AND issued_on < '2026-06-01'

-- # a rolling period by the clock
-- data: billing
-- question: How many invoices in the last 3 months?
-- on: duckdb postgres
SELECT COUNT(*) FROM invoices WHERE issued_on >= CURRENT_DATE - INTERVAL '3 months'

-- # a period counted from the latest date
-- data: billing
-- question: How many invoices in the last month?
SELECT COUNT(*) FROM invoices WHERE issued_on >= (SELECT MAX(due_on) FROM old_invoices)

-- # a number that only looks like a year
-- data: billing
-- question: How many invoices are over 2020 euros?
SELECT COUNT(*) FROM invoices WHERE amount_cents > 202000

-- # a fiscal year
-- data: billing
-- question: How many invoices in fiscal 2026?
SELECT COUNT(*) FROM invoices WHERE issued_on >= '2025-01-01' AND issued_on < '2025-12-01'

-- # a period that the question leaves out
-- data: billing
-- question: How many invoices in the last 2 months, not including the current month?
SELECT COUNT(*) FROM invoices WHERE issued_on >= '2026-04-01' AND issued_on < '2026-06-01'

-- # a part of a longer name
-- data: billing
-- question: What is our Monthly Paid Volume?
SELECT SUM(fee_usd) FROM invoices

-- # a value that is only an example
-- data: billing
-- question: How many accounts does each country (e.g. Germany) have, counting all together?
SELECT COUNT(*) FROM accounts

-- # an example in Italian
-- data: billing
-- question: Quanti account abbiamo in tutti i paesi, ad esempio Germany?
SELECT COUNT(*) FROM accounts
