-- # equals NULL
-- warning: Customer Company is compared with a missing value
SELECT COUNT(*) FROM Customer WHERE Company = NULL
-- fixed:
SELECT 49

-- # differs from NULL, the other way round and in a step
-- warning: never holds
-- step: firms
WITH firms AS (SELECT CustomerId FROM Customer WHERE NULL <> Company) SELECT COUNT(*) FROM firms
-- fixed:
SELECT 10

-- # in a list
-- warning: Customer State
SELECT COUNT(*) FROM Customer WHERE Country <> 'France' AND State IN ('SP', NULL)
-- fixed:
SELECT COUNT(*) FROM Customer WHERE Country <> 'France' AND (State = 'SP' OR State IS NULL)

-- # as a branch of CASE
-- warning: Customer State
SELECT CASE State WHEN NULL THEN 'none' ELSE State END FROM Customer

-- # IS NULL and NULL as a value
SELECT NULLIF(State, 'SP'), CASE WHEN Fax IS NULL THEN NULL ELSE 1 END FROM Customer WHERE Company IS NOT NULL
