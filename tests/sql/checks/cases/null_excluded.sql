-- # customers without a state
-- warning: filter on customer state also leaves out 29 rows
SELECT COUNT(*) FROM Customer WHERE State <> 'CA'
-- fixed:
SELECT 56

-- # only the rows that the other filters keep
-- warning: 5 rows
SELECT COUNT(*) FROM Customer WHERE State NOT IN ('CA', 'WA') AND Country IN ('USA', 'France')
-- fixed:
SELECT 14

-- # a pattern, inside OR
-- warning: 44 rows
SELECT COUNT(*) FROM Customer WHERE LOWER(Company) NOT LIKE '%inc.%' OR Country = 'France'
-- fixed:
SELECT 57

-- # the missing ones are kept
SELECT COUNT(*) FROM Customer WHERE State <> 'CA' OR State IS NULL

-- # they are left out in so many words
SELECT COUNT(*) FROM Customer WHERE State <> 'CA' AND State IS NOT NULL

-- # they are replaced
SELECT COUNT(*) FROM Customer WHERE COALESCE(State, '') <> 'CA'

-- # none among these rows
SELECT COUNT(*) FROM Customer WHERE State <> 'CA' AND Country = 'USA'

-- # asking for a value that is not blank
SELECT COUNT(*) FROM Customer WHERE Company <> ''

-- # in a subquery, only the rows that the query around it reaches
-- warning: leaves out 7 rows
SELECT (SELECT COUNT(*) FROM Invoice i WHERE i.CustomerId = c.CustomerId AND i.BillingState <> 'CA') FROM Customer c WHERE c.CustomerId = 2
-- fixed:
SELECT 7

-- # NOT of a flag
-- data: billing
-- warning: also leaves out 4 rows
SELECT COUNT(*) FROM accounts WHERE NOT is_test
-- fixed:
SELECT 10

-- # a flag that is false, through a step
-- data: billing
-- warning: 4 rows
WITH a AS (SELECT is_test AS t FROM accounts) SELECT COUNT(*) FROM a WHERE t = FALSE
-- fixed:
SELECT 10

-- # a flag as a number
-- data: billing
-- warning: 4 rows
SELECT COUNT(*) FROM accounts WHERE is_partner = 0
-- fixed:
SELECT 10

-- # a flag as a letter
-- data: billing
-- warning: 4 rows
SELECT COUNT(*) FROM accounts WHERE deleted = 'N'
-- fixed:
SELECT 10

-- # a flag in a join
-- data: billing
-- warning: 40 rows
SELECT COUNT(*) FROM invoices i JOIN accounts a ON a.account_id = i.account_id AND NOT a.is_test
-- fixed:
SELECT 100

-- # a flag inside one figure
-- data: billing
-- warning: 4 rows
SELECT SUM(CASE WHEN NOT is_test THEN 1 ELSE 0 END) FROM accounts
-- fixed:
SELECT 10

-- # a flag in a FILTER
-- data: billing
-- on: sqlite duckdb postgres
-- warning: 4 rows
SELECT COUNT(*) FILTER (WHERE is_test IS FALSE) FROM accounts
-- fixed:
SELECT 10

-- # flags tested so that missing ones stay
-- data: billing
SELECT COUNT(*) FROM accounts WHERE is_test IS NOT TRUE AND NOT COALESCE(is_test, FALSE) AND (is_partner = 0 OR is_partner IS NULL)

-- # a flag that is set
-- data: billing
SELECT COUNT(*) FROM accounts WHERE is_test AND is_partner = 1
