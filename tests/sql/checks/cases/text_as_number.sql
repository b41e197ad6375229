-- # the largest as text
-- data: depot
-- warning: “1200” counts as less than “900”
SELECT MAX(load_kg) FROM van
-- fixed:
SELECT 1200

-- # an order, by an output's name through a step
-- data: depot
-- warning: van load kg holds numbers stored as text
WITH loads AS (SELECT id, load_kg AS kg FROM van) SELECT id, kg AS weight FROM loads ORDER BY weight DESC LIMIT 1
-- fixed:
SELECT 2, '1200'

-- # a bound in quotes
-- data: depot
-- warning: letter by letter
SELECT id FROM van WHERE load_kg > '500'
-- fixed:
SELECT id FROM van WHERE id < 3

-- # SQLite turns the number into text
-- data: depot
-- on: sqlite
-- warning: letter by letter
SELECT id FROM van WHERE load_kg BETWEEN 100 AND 1000
-- fixed:
SELECT 1

-- # MySQL turns the text into a number
-- data: depot
-- on: mysql
SELECT id FROM van WHERE load_kg > 500

-- # a year from strftime is text
-- on: sqlite
-- warning: is text but is compared with a number
SELECT COUNT(*) FROM Invoice WHERE strftime('%Y', InvoiceDate) = 2023
-- fixed:
SELECT 83

-- # numbers of one length
-- data: depot
SELECT id FROM van ORDER BY seats

-- # codes with leading zeros
-- data: depot
SELECT id FROM van ORDER BY bay

-- # already converted
-- data: depot
SELECT MAX(CAST(load_kg AS DECIMAL)) FROM van

-- # words and postal codes
SELECT Email FROM Customer WHERE Country = 'USA' ORDER BY PostalCode, LastName

-- # text that a step makes
-- warning: code holds numbers stored as text
WITH coded AS (SELECT REPLACE(CAST(GenreId AS CHAR(255)), ' ', '') AS code FROM Genre) SELECT MAX(code) FROM coded
-- fixed:
SELECT 25

-- # an order by a formatted total
-- on: sqlite duckdb
-- warning: counts as less than
SELECT BillingCountry, PRINTF('%.2f', SUM(Total)) AS revenue FROM Invoice
GROUP BY BillingCountry ORDER BY revenue DESC LIMIT 3

-- # an order by a share with its sign
-- on: sqlite duckdb
-- warning: counts as less than
SELECT BillingCountry, ROUND(COUNT(*) / 4.12, 1) || '%' AS share FROM Invoice
GROUP BY BillingCountry ORDER BY 2 DESC

-- # a formatted total in the order of the number
-- on: sqlite duckdb
SELECT BillingCountry, PRINTF('%.2f', SUM(Total)) AS revenue FROM Invoice
GROUP BY BillingCountry ORDER BY SUM(Total) DESC

-- # numbers padded to one width
-- on: sqlite duckdb
SELECT PRINTF('%03d', CustomerId) AS code FROM Customer ORDER BY code
