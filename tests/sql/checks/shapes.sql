-- on: sqlite duckdb postgres mariadb mysql
SELECT SUM(i.Total) FROM ((Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId) JOIN Track t
  ON t.TrackId = l.TrackId) WHERE t.Composer <> 'x';
SELECT SUM(c.SupportRepId) FROM Customer c LEFT JOIN (Invoice i JOIN InvoiceLine l ON l.InvoiceId
  = i.InvoiceId) ON i.CustomerId = c.CustomerId WHERE l.Quantity > 0;
SELECT c.Email, (SELECT SUM(i.Total) / COUNT(*) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId =
  i.InvoiceId WHERE i.CustomerId = c.CustomerId AND i.BillingState <> 'CA') FROM Customer c WHERE
  c.CustomerId < 4;
SELECT x.n FROM (WITH a AS (SELECT CustomerId AS n, State FROM Customer WHERE Country = 'Itly')
  SELECT n FROM a WHERE State <> 'RM') x;
WITH Track AS (SELECT GenreId, Name FROM Genre) SELECT COUNT(Name) FROM Track WHERE Name = 'Rok';
WITH a AS (SELECT InvoiceId, Total FROM Invoice), unused AS (SELECT Total FROM a WHERE Total < 0)
  SELECT SUM(p.Total), SUM(q.Total * p.Total) FROM a p JOIN a q ON q.InvoiceId < p.InvoiceId -
  400;
WITH both_ AS (SELECT CustomerId, Total FROM Invoice UNION ALL SELECT CustomerId, 1 FROM Customer)
  SELECT SUM(b.Total) FROM both_ b JOIN Invoice i ON i.CustomerId = b.CustomerId;
SELECT Name, RANK() OVER (ORDER BY Name) AS place, GenreId / COUNT(*) OVER () FROM Genre ORDER BY
  place LIMIT 3;
SELECT GenreId, SUM(COUNT(*)) OVER (ORDER BY GenreId) / COUNT(*) FROM Track GROUP BY 1 ORDER BY 2
  LIMIT 2;
SELECT DISTINCT Country, Country FROM Customer ORDER BY 1 LIMIT 2;
SELECT Name FROM Genre WHERE Name LIKE '%!%' ESCAPE '!' OR Name NOT LIKE 'R!_' ESCAPE '!';
SELECT Email FROM Customer WHERE (Country, City) NOT IN (SELECT Country, City FROM Employee);
SELECT Name FROM Genre EXCEPT SELECT Name FROM Genre ORDER BY 1 LIMIT 1;
SELECT COUNT(*) FROM Customer HAVING COUNT(*) > 100;
SELECT Name FROM Genre LIMIT 0;
SELECT 7 / 2, NULL = NULL;
WITH RECURSIVE n (k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM n WHERE k < 4) SELECT k / 2,
  SUM(g.GenreId), SUM(k) FROM n, Genre g GROUP BY k;
WITH r AS (SELECT CustomerId, Total, ROW_NUMBER() OVER (PARTITION BY CustomerId ORDER BY
  InvoiceId) AS n FROM Invoice) SELECT SUM(c.SupportRepId), AVG(r.Total) FROM Customer c JOIN r ON
  r.CustomerId = c.CustomerId AND r.n = 1;
SELECT a.Name FROM Artist a WHERE NOT EXISTS (SELECT 1 FROM Album b, Track t WHERE b.ArtistId =
  a.ArtistId AND t.AlbumId = b.AlbumId AND t.Composer <> a.Name);

-- on: sqlite duckdb postgres
SELECT SUM(i.Total) FILTER (WHERE l.Quantity > 0), COUNT(*) FILTER (WHERE i.Total > 9) FROM
  Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId;
SELECT e.City, c.City FROM Employee e FULL JOIN Customer c ON c.City = e.City WHERE e.EmployeeId >
  1;

-- on: duckdb postgres
SELECT i.BillingCountry, SUM(i.Total) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId =
  i.InvoiceId GROUP BY ROLLUP (i.BillingCountry);
SELECT SUM(g.GenreId) FROM Genre g CROSS JOIN (VALUES (1), (2)) AS v (n);
SELECT SUM(g.GenreId), SUM(u.n) FROM Genre g CROSS JOIN UNNEST(ARRAY[1, g.GenreId]) AS u (n);
SELECT DATE_TRUNC('quarter', CAST(InvoiceDate AS DATE)), COUNT(*) FROM Invoice WHERE InvoiceDate
  BETWEEN DATE '2021-02-20' AND CURRENT_DATE GROUP BY 1;
(SELECT Name FROM Genre ORDER BY Name LIMIT 2) UNION ALL (SELECT Name FROM MediaType LIMIT 1);
SELECT (InvoiceDate - TIMESTAMP '2020-01-01 00:00:00') / 2 FROM Invoice;

-- on: duckdb postgres
SELECT DISTINCT ON (CustomerId) CustomerId, Total FROM Invoice ORDER BY CustomerId, Total LIMIT 3;
SELECT SUM(c.SupportRepId), SUM(x.Total) FROM Customer c, LATERAL (SELECT Total FROM Invoice i
  WHERE i.CustomerId = c.CustomerId AND i.BillingCity = 'Oslo') x;
(SELECT Name FROM Genre) LIMIT 2;
SELECT SUM(n) FROM generate_series(1, 5) AS s (n) LEFT JOIN Genre g ON g.GenreId < n;

-- on: duckdb
SELECT i.BillingCountry, SUM(i.Total), count_if(i.Total > 3), count() FROM Invoice i JOIN
  InvoiceLine l ON l.InvoiceId = i.InvoiceId GROUP BY ALL ORDER BY ALL LIMIT 2;
FROM Invoice SELECT * EXCLUDE (BillingState) QUALIFY ROW_NUMBER() OVER (PARTITION BY CustomerId) >
  50;
SELECT SUM(i.Total) FROM Invoice i SEMI JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId;
SELECT c.Email FROM Customer c ANTI JOIN Invoice i ON i.CustomerId = c.CustomerId;
SELECT COLUMNS('.*Id') FROM Track ORDER BY UnitPrice LIMIT 2;
