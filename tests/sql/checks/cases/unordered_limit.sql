-- # a top five of nothing
-- warning: 5 rows are kept out of more
SELECT BillingCountry, SUM(Total) FROM Invoice GROUP BY BillingCountry LIMIT 5

-- # in a subquery
-- warning: One row is kept out of several
SELECT Name FROM Track WHERE AlbumId = (SELECT AlbumId FROM Album WHERE ArtistId = 1 LIMIT 1)

-- # after a union
-- question: What are the first three kinds?
-- warning: 3 rows
SELECT Name FROM Genre UNION SELECT Name FROM MediaType LIMIT 3

-- # an earlier step's order is lost
-- on: mysql trino
-- note: 3 rows
WITH ranked AS (SELECT Total FROM Invoice ORDER BY Total DESC) SELECT Total FROM ranked LIMIT 3

-- # an earlier step's order is kept
-- on: sqlite duckdb postgres
WITH ranked AS (SELECT Total FROM Invoice ORDER BY Total DESC) SELECT Total FROM ranked LIMIT 3

-- # nothing is cut off
SELECT Name FROM MediaType LIMIT 5

-- # any of equal rows will do
SELECT Country FROM Customer WHERE City = 'Paris' LIMIT 1

-- # under EXISTS
-- on: sqlite duckdb postgres mysql
SELECT Name FROM Artist a WHERE EXISTS (SELECT 1 FROM Album b WHERE b.ArtistId = a.ArtistId LIMIT 1)

-- # any invoice of each customer
-- on: sqlite duckdb postgres mysql
-- warning: One row is kept
SELECT (SELECT Total FROM Invoice i WHERE i.CustomerId = c.CustomerId LIMIT 1) FROM Customer c

-- # a customer's invoices all have one country
-- on: sqlite duckdb postgres mysql
SELECT (SELECT BillingCountry FROM Invoice i WHERE i.CustomerId = c.CustomerId LIMIT 1) FROM Customer c

-- # any five
-- question: Show me any five customers
SELECT FirstName FROM Customer LIMIT 5

-- # any five, in Italian
-- question: Mostrami cinque paesi a caso con il totale
SELECT BillingCountry, SUM(Total) FROM Invoice GROUP BY 1 LIMIT 5

-- # a look at some rows
-- note: 5 rows
SELECT FirstName FROM Customer LIMIT 5

-- # a ranking is asked for
-- question: Which are the five longest tracks?
-- warning: 5 rows
SELECT Name FROM Track LIMIT 5
