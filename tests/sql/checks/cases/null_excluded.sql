-- # customers without a state
-- warning: leaves out 29 rows where Customer.State is missing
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
