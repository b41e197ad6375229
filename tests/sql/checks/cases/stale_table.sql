-- # a table described as deprecated
-- data: billing
-- warning: marked old invoices as no longer in use. Its data stops on 23 December 2024. The current data is in invoices
SELECT COUNT(*) FROM old_invoices
-- fixed:
SELECT 120

-- # in a step, with qualified columns
-- data: billing
-- warning: no longer in use
-- step: o
WITH o AS (SELECT old_invoices.fee_usd FROM old_invoices) SELECT SUM(fee_usd) FROM o
-- fixed:
SELECT 6000

-- # under a view
-- data: billing
-- warning: old invoices
SELECT SUM(fee_usd) FROM old_fees

-- # a copy that stops before the period
-- data: billing
-- warning: looks like an old copy
SELECT COUNT(*) FROM invoices_bak b WHERE b.issued_on >= '2024-12-01'
-- fixed:
SELECT 76

-- # a copy that covers the period
-- data: billing
-- note: old copy
SELECT COUNT(*) FROM invoices_bak WHERE issued_on < '2024-06-01'

-- # the old table is asked for
-- data: billing
-- question: How many rows does old_invoices have?
-- note: no longer in use
SELECT COUNT(*) FROM old_invoices

-- # the current table
-- data: billing
SELECT COUNT(*) FROM invoices
