-- # Brazil and France have five customers each
-- note: ties on customers (5) with 1 more row
SELECT Country, COUNT(*) AS customers FROM Customer GROUP BY Country ORDER BY customers DESC LIMIT 3

-- # by a value that is not shown, in a step
-- note: over 50 more rows
-- step: dearest
WITH dearest AS (SELECT Name FROM Track ORDER BY UnitPrice DESC LIMIT 1) SELECT * FROM dearest

-- # after an offset
-- on: sqlite duckdb postgres mysql
-- note: 1 more row
SELECT Country FROM Customer GROUP BY Country ORDER BY COUNT(*) DESC LIMIT 1 OFFSET 2

-- # after a union
-- note: 4 more rows
SELECT Name, 1 AS place FROM MediaType UNION ALL SELECT Name, 2 FROM Genre ORDER BY place LIMIT 1

-- # the cut is after the tie
SELECT Country FROM Customer GROUP BY Country ORDER BY COUNT(*) DESC LIMIT 4

-- # a tie-breaker
SELECT Country FROM Customer GROUP BY Country ORDER BY COUNT(*) DESC, Country LIMIT 3

-- # the tied rows look the same
SELECT UnitPrice FROM Track ORDER BY UnitPrice DESC LIMIT 1

-- # ties are kept
-- on: postgres trino
SELECT Country, COUNT(*) AS n FROM Customer GROUP BY Country ORDER BY n DESC FETCH FIRST 3 ROWS WITH TIES
