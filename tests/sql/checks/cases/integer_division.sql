-- # a share of two counts
-- on: sqlite postgres trino
-- warning: 10 ÷ 59 gives 0 instead of 0.1695
SELECT COUNT(Company) / COUNT(*) * 100 AS share FROM Customer
-- fixed:
SELECT 16.95

-- # row by row, inside an average
-- on: sqlite postgres trino
-- warning: drops the decimals
SELECT AVG(Milliseconds / 60000) FROM Track
-- fixed:
SELECT AVG(CAST(Milliseconds AS DOUBLE PRECISION)) / 60000 FROM Track

-- # counts from earlier steps
-- on: sqlite postgres trino
-- warning: 412 ÷ 59 gives 6
WITH a AS (SELECT COUNT(*) AS n FROM Invoice), b AS (SELECT COUNT(*) AS n FROM Customer)
SELECT a.n / NULLIF(b.n, 0) FROM a, b
-- fixed:
SELECT 6.98

-- # in HAVING
-- on: sqlite postgres trino
-- warning: drops the decimals
SELECT Country FROM Customer GROUP BY Country HAVING COUNT(Company) / COUNT(*) > 0.5
-- fixed:
SELECT 'Brazil'

-- # only a late row has a remainder
-- on: sqlite postgres trino
-- warning: 3 ÷ 2 gives 1
SELECT SUM(CASE WHEN TrackId = 3500 THEN 3 ELSE 0 END / 2) FROM Track
-- fixed:
SELECT 1.5

-- # SQLite stores a whole NUMERIC as an integer
-- data: northwind
-- on: sqlite
-- warning: 18 ÷ 4 gives 4
SELECT UnitPrice / 4 FROM Products WHERE ProductID = 1
-- fixed:
SELECT 4.5

-- # engines that keep the decimals
-- on: duckdb mysql
SELECT COUNT(Company) / COUNT(*) FROM Customer

-- # a decimal comes first
SELECT 100.0 * COUNT(*) / 412, SUM(Total) / COUNT(*) FROM Invoice

-- # nothing is left over
SELECT Quantity * 4 / 2 FROM InvoiceLine

-- # buckets
SELECT (Milliseconds / 60000) * 60000, FLOOR(Bytes / 1000) FROM Track

-- # a quotient beside its remainder
-- on: sqlite
SELECT Milliseconds / 60000 AS minutes, Milliseconds % 60000 AS rest FROM Track

-- # a share of rows that meet a condition
-- on: sqlite
-- warning: 9,100 ÷ 412 gives 22
SELECT 100 * SUM(BillingCountry = 'USA') / COUNT(*) FROM Invoice
-- fixed:
SELECT 22.09

-- # the position of a median
WITH r AS (SELECT Total, ROW_NUMBER() OVER (ORDER BY Total) AS n, COUNT(*) OVER () AS c FROM Invoice)
SELECT AVG(Total) FROM r WHERE n IN ((c + 1) / 2, (c + 2) / 2)

-- # a position that a step works out
WITH r AS (SELECT Total, ROW_NUMBER() OVER (ORDER BY Total) AS n FROM Invoice), m AS (SELECT COUNT(*) * 9 / 10 AS k FROM Invoice)
SELECT Total FROM r JOIN m ON r.n = m.k

-- # a position to skip to
-- on: sqlite postgres
SELECT Total FROM Invoice ORDER BY Total LIMIT 1 OFFSET (SELECT (COUNT(*) - 1) / 2 FROM Invoice)

-- # an age from days
-- on: sqlite
SELECT AVG(CAST(julianday('2026-01-01') - julianday(BirthDate) AS INTEGER) / 365) FROM Employee

-- # an age from dates as numbers
-- on: sqlite
SELECT (20260101 - CAST(strftime('%Y%m%d', BirthDate) AS INTEGER)) / 10000 FROM Employee

-- # an age from a difference of dates
-- on: postgres
SELECT (CURRENT_DATE - CAST(BirthDate AS DATE)) / 365 FROM Employee

-- # a bucket that a later step groups by
WITH t AS (SELECT Milliseconds / 60000 AS m FROM Track) SELECT m, COUNT(*) FROM t GROUP BY m
