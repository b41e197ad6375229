-- # a comma and no condition
-- warning: Nothing links Genre (25 rows) to Track (10 rows)
SELECT g.Name, COUNT(*) FROM Genre g, Track t WHERE t.AlbumId = 1 GROUP BY g.Name
-- fixed:
SELECT 'Rock', 10

-- # a column compared with itself
-- warning: every row of one
SELECT COUNT(*) FROM Customer c JOIN Employee e ON e.EmployeeId = e.EmployeeId
-- fixed:
SELECT 59

-- # an OR that escapes the link
-- warning: Nothing links
SELECT COUNT(*) FROM Customer c, Employee e WHERE c.SupportRepId = e.EmployeeId AND c.Country = 'USA' OR c.Country = 'Canada'
-- fixed:
SELECT 21

-- # a third table left unlinked in a step
-- warning: Customer and Invoice (412 rows) to Genre (25 rows)
-- step: sold
WITH sold AS (SELECT i.Total FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId, Genre g)
SELECT MAX(Total) FROM sold

-- # a CROSS JOIN of tables that a key links
-- warning: Nothing links
SELECT COUNT(*) FROM Customer CROSS JOIN Employee
-- fixed:
SELECT 59

-- # a CROSS JOIN of unrelated tables is probably meant
-- note: Nothing links
SELECT g.Name, m.Name FROM Genre g CROSS JOIN MediaType m

-- # a grand total beside each row
WITH overall AS (SELECT SUM(Total) AS amount FROM Invoice) SELECT i.Total / o.amount FROM Invoice i, overall o

-- # one row that was meant to filter
-- warning: to Genre (1 row)
SELECT COUNT(*) FROM Track t, Genre g WHERE g.Name = 'Jazz'
-- fixed:
SELECT 130

-- # one row to compare with
SELECT i.Total - big.Total FROM Invoice i, Invoice big WHERE big.Total > 25

-- # a grid that a later join fills
SELECT g.Name, m.Name, COUNT(t.TrackId) FROM Genre g CROSS JOIN MediaType m
LEFT JOIN Track t ON t.GenreId = g.GenreId AND t.MediaTypeId = m.MediaTypeId GROUP BY g.Name, m.Name

-- # linked by a range
SELECT COUNT(*) FROM Employee a, Employee b WHERE a.HireDate < b.HireDate

-- # a list of constants
SELECT g.Name, k.n FROM Genre g, (SELECT 1 AS n UNION ALL SELECT 2) k

-- # a lateral subquery
-- on: postgres duckdb
SELECT c.Email, x.Total FROM Customer c, LATERAL (SELECT Total FROM Invoice i WHERE i.CustomerId = c.CustomerId) x

-- # distinct counts are right all the same
-- note: Nothing links
SELECT COUNT(DISTINCT g.GenreId), COUNT(DISTINCT m.MediaTypeId) FROM Genre g, MediaType m

-- # looking for rows without a match, with no link to match by
-- warning: Nothing links
SELECT COUNT(*) FROM Employee e LEFT JOIN Customer c ON e.EmployeeId = e.EmployeeId WHERE c.CustomerId IS NULL
-- fixed:
SELECT 5
