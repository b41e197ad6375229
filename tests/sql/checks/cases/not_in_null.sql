-- # the general manager reports to nobody
-- warning: holds a missing value
SELECT COUNT(*) FROM Employee WHERE EmployeeId NOT IN (SELECT ReportsTo FROM Employee)
-- fixed:
SELECT 5

-- # a written list
-- warning: genre id
SELECT COUNT(*) FROM Genre WHERE GenreId NOT IN (1, NULL)
-- fixed:
SELECT 24

-- # NULLs that an outer join makes, through a step
-- warning: fail for every row
WITH served AS (SELECT c.CustomerId AS id FROM Employee e LEFT JOIN Customer c ON c.SupportRepId = e.EmployeeId AND c.Country = 'USA')
SELECT COUNT(*) FROM Customer WHERE NOT CustomerId IN (SELECT id FROM served WHERE id > 0 OR 1 = 1)
-- fixed:
SELECT 46

-- # a union
-- warning: holds a missing value
SELECT COUNT(*) FROM Employee WHERE EmployeeId NOT IN (SELECT SupportRepId FROM Customer UNION SELECT ReportsTo FROM Employee)

-- # differs from all
-- on: postgres duckdb mysql
-- warning: holds a missing value
SELECT COUNT(*) FROM Employee WHERE EmployeeId <> ALL (SELECT ReportsTo FROM Employee)
-- fixed:
SELECT 5

-- # a column that may be NULL but never is
SELECT COUNT(*) FROM Employee WHERE EmployeeId NOT IN (SELECT SupportRepId FROM Customer)

-- # NULL is filtered out
SELECT COUNT(*) FROM Employee WHERE EmployeeId NOT IN (SELECT ReportsTo FROM Employee WHERE ReportsTo > 0)

-- # IN does not mind
SELECT COUNT(*) FROM Employee WHERE EmployeeId IN (SELECT ReportsTo FROM Employee)
