-- # a misspelling
-- warning: Customer Country is never “Brasil”. Nearest in the data: “Brazil”
SELECT COUNT(*) FROM Customer WHERE Country = 'Brasil'
-- fixed:
SELECT 5

-- # letter case, in a list
-- on: sqlite duckdb postgres trino
-- warning: “France”
SELECT COUNT(*) FROM Customer WHERE Country IN ('Brazil', 'france')
-- fixed:
SELECT 10

-- # an engine that ignores letter case
-- on: mysql
SELECT COUNT(*) FROM Customer WHERE Country = 'france'

-- # an abbreviation is suggested but not applied
-- warning: “USA”
SELECT COUNT(*) FROM Customer WHERE Country <> 'United States'

-- # through a step, inside a CASE
-- warning: “Rock”
WITH named AS (SELECT Name AS genre FROM Genre) SELECT SUM(CASE genre WHEN 'Rokk' THEN 1 ELSE 0 END) FROM named

-- # a label that a step makes
-- warning: It holds only “large” and “small”
WITH sized AS (SELECT CASE WHEN Total > 9 THEN 'large' ELSE 'small' END AS size FROM Invoice)
SELECT COUNT(*) FROM sized WHERE size = 'big'

-- # capitals can never come out of LOWER
-- on: sqlite duckdb postgres trino
-- warning: “jazz”
SELECT COUNT(*) FROM Genre WHERE LOWER(Name) = 'Jazz'
-- fixed:
SELECT 1

-- # a pattern
-- warning: No value of Artist Name matches “Metalika”
SELECT Name FROM Artist WHERE Name LIKE '%Metalika%'

-- # a quote in the value stays text
-- data: depot
-- warning: “O'Neil”
SELECT id FROM van WHERE plate = 'ONeil'
-- fixed:
SELECT 3

-- # in a view
-- data: northwind
-- warning: invoice ship country
SELECT COUNT(DISTINCT OrderID) FROM Invoices WHERE ShipCountry = 'Germny'
-- fixed:
SELECT 122

-- # values that are there, though not together
SELECT COUNT(*) FROM Customer WHERE Country = 'Brazil' AND City = 'Paris' AND Email NOT LIKE '%gmail%'

-- # a date is not a word
-- on: sqlite duckdb postgres mysql
SELECT COUNT(*) FROM Invoice WHERE InvoiceDate = '1999-01-01'

-- # behind a default
-- on: sqlite duckdb
-- warning: Nearest in the data: “CA”
SELECT COUNT(*) FROM Customer WHERE COALESCE(State, 'none') = 'ca'
-- fixed:
SELECT 3

-- # the default itself, where no row needs it
-- on: sqlite duckdb
SELECT COUNT(*) FROM Customer WHERE COALESCE(Country, 'none') <> 'none'

-- # a sign makes it another value, not another spelling
-- on: sqlite duckdb
-- warning: Nearest in the data: “Rock”
SELECT COUNT(*) FROM Genre WHERE Name = 'Rock+'

-- # a list of which some value matches
SELECT COUNT(*) FROM Customer WHERE Country IN ('Germany', 'Deutschland', 'germany', 'DE')

-- # the same with OR, and in a CASE
SELECT CASE Country WHEN 'USA' THEN 1 WHEN 'Atlantis' THEN 2 END FROM Customer WHERE Country = 'USA' OR Country = 'US'

-- # a pattern that is excluded as a precaution
-- note: No value of customer email
SELECT COUNT(*) FROM Customer WHERE Email NOT LIKE '%qqqqq%'

-- # a pattern of shape alone
SELECT COUNT(*) FROM Customer WHERE Country NOT LIKE '__/__/____'

-- # a JSON value in a FILTER
-- data: billing
-- on: sqlite duckdb postgres
-- warning: “platform” in event properties is never “ios”. Nearest in the data: “iOS”
SELECT COUNT(*) FILTER (WHERE properties->>'platform' = 'ios') FROM events
-- fixed:
SELECT 6

-- # a JSON value in a CASE
-- data: billing
-- on: sqlite duckdb
-- warning: “iOS”
SELECT SUM(CASE WHEN properties->>'$.platform' = 'IOS' THEN 1 ELSE 0 END) FROM events
-- fixed:
SELECT 6

-- # a JSON value by its path
-- data: billing
-- on: mysql
-- warning: “web”
SELECT COUNT(*) FROM events WHERE JSON_UNQUOTE(JSON_EXTRACT(properties, '$.platform')) = 'webb'
-- fixed:
SELECT 3

-- # a JSON value through a step
-- data: billing
-- on: sqlite duckdb postgres
-- warning: “iOS”
WITH e AS (SELECT properties->>'platform' AS p FROM events) SELECT COUNT(*) FROM e WHERE p = 'ios'
-- fixed:
SELECT 6

-- # a JSON key that no row has
-- data: billing
-- on: sqlite duckdb postgres
-- warning: never has an entry called “app.build_no”
SELECT properties->'app'->>'build_no', COUNT(*) FROM events GROUP BY properties->'app'->>'build_no'
-- fixed:
SELECT 'b1', 9

-- # JSON keys and values that are there
-- data: billing
-- on: sqlite duckdb postgres
SELECT COUNT(properties->'app'->>'buildNo') FROM events WHERE (properties->>'platform') IN ('iOS', 'android')
