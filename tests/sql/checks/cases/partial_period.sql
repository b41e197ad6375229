-- # the first and the last year
-- data: northwind
-- warning: end on 6 May 2018, on day 126 of 365 of the last period
SELECT strftime('%Y', OrderDate) AS year, COUNT(*) FROM Orders GROUP BY 1
-- fixed:
SELECT '2017', 408

-- # only the last year, in a view
-- data: northwind
-- warning: It cannot be compared
SELECT substr(CAST(OrderDate AS TEXT), 1, 4) AS year, COUNT(*) FROM "Orders Qry" WHERE OrderDate >= '2017-01-01' GROUP BY 1
-- fixed:
SELECT '2017', 408

-- # months by DATE_TRUNC
-- data: depot
-- on: duckdb postgres
-- warning: start on 20 January 2024, on day 20 of 31
SELECT DATE_TRUNC('month', sent), SUM(fee) FROM parcel GROUP BY 1
-- fixed:
SELECT DATE_TRUNC('month', sent), SUM(fee) FROM parcel WHERE due BETWEEN '2024-02-01' AND '2024-04-30' GROUP BY 1

-- # a month that an earlier step computes
-- data: depot
-- on: mysql
-- warning: end on 10 May 2024
WITH dated AS (SELECT DATE_FORMAT(sent, '%Y-%m') AS period, fee FROM parcel) SELECT period, SUM(fee) FROM dated GROUP BY period

-- # the query's own filter cuts a year
-- on: duckdb postgres mysql trino
-- warning: September 2022
SELECT EXTRACT(YEAR FROM InvoiceDate), COUNT(*) FROM Invoice WHERE InvoiceDate >= DATE '2022-09-01' AND Total > 0 GROUP BY 1
-- fixed:
SELECT EXTRACT(YEAR FROM InvoiceDate), COUNT(*) FROM Invoice WHERE InvoiceDate >= DATE '2023-01-01' GROUP BY 1

-- # a later filter may already deal with it
-- data: northwind
-- note: 6 May 2018
-- step: yearly
WITH dated AS (SELECT strftime('%Y', OrderDate) AS year FROM Orders),
yearly AS (SELECT year, COUNT(*) AS n FROM dated GROUP BY year HAVING year > '2016') SELECT * FROM yearly

-- # whole months
-- data: northwind
SELECT strftime('%Y-%m', OrderDate), COUNT(*) FROM Orders WHERE OrderDate >= '2017-01-01' AND OrderDate < '2018-01-01' GROUP BY 1

-- # the other filters leave only whole years
-- data: northwind
SELECT strftime('%Y', OrderDate), COUNT(*) FROM Orders WHERE OrderID BETWEEN 10500 AND 10600 GROUP BY 1

-- # an average does not shrink with its period
-- data: northwind
SELECT strftime('%Y', OrderDate), AVG(Freight) FROM Orders GROUP BY 1

-- # months of the year across years
-- data: northwind
SELECT strftime('%m', OrderDate), COUNT(*) FROM Orders GROUP BY 1

-- # a count taken on the first of each month
-- data: depot
-- on: sqlite duckdb
SELECT strftime('%Y-%m', counted), SUM(boxes) FROM stock GROUP BY 1

-- # nine quiet days do not make a year incomplete
-- on: duckdb postgres mysql trino
SELECT EXTRACT(YEAR FROM InvoiceDate), SUM(Total) FROM Invoice GROUP BY 1

-- # no period is whole
-- data: northwind
-- note: Neither can be compared
SELECT strftime('%Y', OrderDate), COUNT(*) FROM Orders WHERE OrderDate < '2017-03-01' GROUP BY 1

-- # months by TIME_BUCKET
-- data: depot
-- on: duckdb
-- warning: start on 20 January 2024, on day 20 of 31
SELECT TIME_BUCKET(INTERVAL '1 month', sent), SUM(fee) FROM parcel GROUP BY 1
-- fixed:
SELECT TIME_BUCKET(INTERVAL '1 month', sent), SUM(fee) FROM parcel WHERE due BETWEEN '2024-02-01' AND '2024-04-30' GROUP BY 1

-- # months by LAST_DAY
-- data: depot
-- on: duckdb
-- warning: start on 20 January 2024, on day 20 of 31
SELECT LAST_DAY(sent), SUM(fee) FROM parcel GROUP BY 1
-- fixed:
SELECT LAST_DAY(sent), SUM(fee) FROM parcel WHERE due BETWEEN '2024-02-01' AND '2024-04-30' GROUP BY 1

-- # weeks by SQLite's modifiers
-- data: depot
-- on: sqlite
-- warning: start on 20 January 2024, on day 6 of 7
SELECT DATE(sent, 'weekday 0', '-6 days'), COUNT(*) FROM parcel WHERE sent < '2024-02-05' GROUP BY 1
-- fixed:
SELECT '2024-01-22', 7 UNION SELECT '2024-01-29', 7

-- # a plain list of months is right as it is
-- data: depot
-- question: How many parcels did we send each month?
-- on: sqlite
-- note: 20 January 2024
SELECT strftime('%Y-%m', sent), COUNT(*) FROM parcel GROUP BY 1
-- fixed:
SELECT strftime('%Y-%m', sent), COUNT(*) FROM parcel WHERE sent BETWEEN '2024-02' AND '2024-05' GROUP BY 1

-- # months that are compared
-- data: depot
-- question: How did parcels grow from month to month?
-- on: sqlite
-- warning: 20 January 2024
SELECT strftime('%Y-%m', sent), COUNT(*) FROM parcel GROUP BY 1
-- fixed:
SELECT strftime('%Y-%m', sent), COUNT(*) FROM parcel WHERE sent BETWEEN '2024-02' AND '2024-05' GROUP BY 1
