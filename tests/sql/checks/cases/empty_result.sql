-- # the second filter removes the last rows
-- warning: customer city removed the last of them (5 rows)
SELECT Email FROM Customer WHERE Country = 'Brazil' AND City = 'Paris' AND CustomerId > 0

-- # the step where the rows ran out
-- warning: filter on invoice total removed the last of them (412 rows)
-- step: large
WITH large AS (SELECT * FROM Invoice WHERE Total > 100), buyers AS (SELECT DISTINCT CustomerId FROM large)
SELECT Email FROM Customer JOIN buyers USING (CustomerId)

-- # a filter on groups
-- warning: (24 rows)
SELECT Country FROM Customer GROUP BY Country HAVING COUNT(*) > 50

-- # a join
-- warning: none has a match in artist
SELECT c.Email FROM Customer c JOIN Artist a ON a.Name = c.Email

-- # two lists with nothing in common
-- warning: two lists
SELECT Name FROM Genre INTERSECT SELECT Email FROM Customer

-- # a total of no rows, in a step
-- warning: filter on invoice total
-- step: refunds
WITH refunds AS (SELECT SUM(Total) AS amount FROM Invoice WHERE Total < 0) SELECT amount FROM refunds

-- # an empty table
-- data: northwind
-- on: sqlite
-- warning: customer demographics is empty
SELECT * FROM CustomerDemographics

-- # a count of none is an answer
-- note: filter on invoice total
SELECT COUNT(*) FROM Invoice WHERE Total < 0

-- # an empty step that the result can do without
-- note: filter on invoice total
-- step: refunds
WITH refunds AS (SELECT CustomerId FROM Invoice WHERE Total < 0)
SELECT Email FROM Customer c LEFT JOIN refunds r ON r.CustomerId = c.CustomerId

-- # one branch of a union has rows
SELECT Name FROM Genre WHERE GenreId < 0 UNION SELECT Name FROM MediaType

-- # a recursive step
WITH RECURSIVE chain (id, depth) AS (SELECT EmployeeId, 0 FROM Employee WHERE ReportsTo IS NULL
UNION ALL SELECT e.EmployeeId, c.depth + 1 FROM Employee e JOIN chain c ON e.ReportsTo = c.id)
SELECT depth, COUNT(*), SUM(id) FROM chain GROUP BY depth

-- # no table at all
SELECT 1

-- # a filter that nothing in its own table passes
-- warning: filter on invoice total removed the last of them (412 rows)
SELECT c.Email FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId WHERE c.Country = 'USA' AND i.Total < 0
