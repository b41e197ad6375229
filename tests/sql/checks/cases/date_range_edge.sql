-- # BETWEEN two days
-- data: depot
-- warning: start of 29 February 2024, leaving out 1 row
SELECT COUNT(*) FROM parcel WHERE sent BETWEEN '2024-02-01' AND '2024-02-29'
-- fixed:
SELECT 29

-- # a typed bound, the other way round, in a CASE
-- data: depot
-- on: duckdb postgres mysql
-- warning: parcel sent
SELECT SUM(CASE WHEN DATE '2024-01-31' >= sent THEN 1 ELSE 0 END) FROM parcel
-- fixed:
SELECT 12

-- # equal to a day
-- data: depot
-- warning: 3 March 2024
SELECT COUNT(*) FROM parcel WHERE sent = '2024-03-03' OR id = 0
-- fixed:
SELECT 2

-- # in a join
-- data: depot
-- warning: 31 January 2024
SELECT COUNT(p.id) FROM van v JOIN parcel p ON p.van_id = v.id AND p.sent <= '2024-01-31'
-- fixed:
SELECT 12

-- # a month without its last day
-- data: depot
-- warning: 31 March 2024
SELECT COUNT(*) FROM parcel WHERE due >= '2024-01-01' AND sent >= '2024-03-01' AND sent < '2024-03-31'
-- fixed:
SELECT 31

-- # a computed day
-- data: depot
-- on: sqlite
-- warning: 1 row
SELECT COUNT(*) FROM parcel WHERE sent <= DATE('2024-02-01', '-1 day')
-- fixed:
SELECT 12

-- # as text, midnight comes after its day
-- on: sqlite
-- warning: 11 January 2021
SELECT COUNT(*) FROM Invoice WHERE InvoiceDate <= '2021-01-11'
-- fixed:
SELECT 5

-- # times that are all midnight
-- on: duckdb postgres mysql trino
SELECT COUNT(*) FROM Invoice WHERE InvoiceDate <= DATE '2021-01-11'

-- # a column of days
-- data: depot
SELECT COUNT(*) FROM parcel WHERE due BETWEEN '2024-02-01' AND '2024-02-29'

-- # before the next day, or up to its last second
-- data: depot
SELECT COUNT(*) FROM parcel WHERE sent >= '2024-02-01' AND sent < '2024-03-01' AND sent <= '2024-02-29 23:59:59'

-- # a list of days
-- data: depot
-- on: sqlite duckdb
-- warning: start of 3 March 2024
SELECT COUNT(*) FROM parcel WHERE sent IN ('2023-01-01', '2024-03-03', '2024-03-04')
-- fixed:
SELECT 2

-- # a list of days, on days
-- data: depot
-- on: sqlite duckdb
SELECT COUNT(*) FROM parcel WHERE due IN ('2024-03-03', '2024-03-04')

-- # bounds kept in a step of parameters
-- data: depot
-- on: sqlite
-- warning: leaving out 1 row
WITH span AS (SELECT '2024-02-01' AS opens, '2024-02-29' AS closes)
SELECT COUNT(*) FROM parcel JOIN span ON sent BETWEEN span.opens AND span.closes
-- fixed:
SELECT 29

-- # a typed parameter
-- data: depot
-- on: duckdb
-- warning: leaving out 1 row
WITH span AS (SELECT DATE '2024-01-31' AS closes)
SELECT COUNT(*) FROM parcel, span WHERE sent <= closes
-- fixed:
SELECT 12

-- # a moment against a column of days
-- data: depot
-- on: sqlite duckdb
-- warning: leaving out 112 rows
SELECT COUNT(*) FROM parcel WHERE sent <= due
-- fixed:
SELECT 112

-- # a join of moments to days
-- data: depot
-- on: sqlite duckdb
-- warning: leaving out 160 rows
SELECT COUNT(*) FROM stock s JOIN parcel p ON p.sent = s.counted
-- fixed:
SELECT 160

-- # a moment before a column of days
-- data: depot
-- on: sqlite duckdb
SELECT COUNT(*) FROM stock s JOIN parcel p ON p.sent < s.counted
