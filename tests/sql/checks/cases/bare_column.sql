-- # one city for each country
-- on: sqlite mariadb
-- warning: up to 12 different values of Customer City
SELECT Country, City, COUNT(*) FROM Customer GROUP BY Country

-- # no GROUP BY at all
-- on: sqlite mariadb
-- warning: 24 different values of Customer Country
SELECT Country, COUNT(*) FROM Customer

-- # in the order
-- on: sqlite mariadb
-- warning: Invoice Total
SELECT BillingCountry FROM Invoice GROUP BY BillingCountry ORDER BY Total DESC LIMIT 3

-- # MariaDB does not take it from the row of the maximum
-- on: mariadb
-- warning: Track Name
SELECT GenreId, Name, MAX(Milliseconds) FROM Track GROUP BY GenreId

-- # SQLite does
-- on: sqlite
-- note: from the row with the highest track milliseconds
SELECT GenreId, Name, MAX(Milliseconds) FROM Track GROUP BY GenreId

-- # decided by the key
-- on: sqlite mysql
SELECT c.Email, SUM(i.Total) FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId GROUP BY i.CustomerId

-- # the same throughout each group
-- on: sqlite mariadb
SELECT City, Country, COUNT(*) FROM Customer GROUP BY City

-- # the same in the groups that are shown
-- on: sqlite mariadb
SELECT Country, City FROM Customer GROUP BY Country HAVING COUNT(*) = 1

-- # grouped by the expression
SELECT LOWER(Country), COUNT(*) FROM Customer GROUP BY LOWER(Country)
