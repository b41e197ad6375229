-- # all versions summed
-- data: billing
-- warning: up to 3 for the same thing
SELECT SUM(mrr_cents) FROM plan_history
-- fixed:
SELECT 3600

-- # all versions counted
-- data: billing
-- warning: the count
SELECT plan_name, COUNT(*) FROM plan_history GROUP BY plan_name
-- fixed:
SELECT 'Basic', 12

-- # through a step and a join
-- data: billing
-- warning: plan history keeps a row for each change
WITH p AS (SELECT account_id, mrr_cents AS mrr FROM plan_history)
SELECT SUM(mrr) FROM p JOIN accounts a ON a.account_id = p.account_id WHERE a.country = 'Italy'
-- fixed:
SELECT 1200

-- # through a view
-- data: billing
-- warning: up to 3
SELECT SUM(mrr_cents) FROM plans_held
-- fixed:
SELECT 3600

-- # begun by a day, whether or not ended
-- data: billing
-- warning: up to 2
SELECT SUM(mrr_cents) FROM plan_history WHERE valid_from <= '2025-06-30'

-- # the current versions
-- data: billing
SELECT SUM(mrr_cents) FROM plan_history WHERE valid_to IS NULL

-- # the versions of one day
-- data: billing
SELECT SUM(mrr_cents) FROM plan_history WHERE valid_from <= '2025-06-30' AND valid_to > '2025-06-30'

-- # the version of each invoice's day
-- data: billing
SELECT SUM(p.mrr_cents) FROM invoices i JOIN plan_history p ON p.account_id = i.account_id AND p.valid_from <= i.issued_on AND p.valid_to > i.issued_on

-- # the changes are asked for
-- data: billing
-- question: How many plan changes were there?
SELECT COUNT(*) FROM plan_history

-- # daily balances added up
-- data: billing
-- warning: as many as 10 dates
SELECT SUM(balance) FROM balances WHERE snapshot_date <= '2026-03-10'
-- fixed:
SELECT 120

-- # the balance of each day
-- data: billing
SELECT snapshot_date, SUM(balance) FROM balances GROUP BY snapshot_date

-- # the balance of an average day
-- data: billing
SELECT SUM(balance) * 1.0 / COUNT(DISTINCT snapshot_date) FROM balances

-- # each account counted under every plan that it has had
-- data: billing
-- warning: the count
SELECT plan_name, COUNT(DISTINCT account_id) FROM plan_history GROUP BY plan_name
-- fixed:
SELECT 'Basic', 12
