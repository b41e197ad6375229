-- # employees without such customers vanish
-- warning: rows of Employee that have no match in Customer
SELECT e.LastName, COUNT(c.CustomerId) FROM Employee e LEFT JOIN Customer c ON c.SupportRepId = e.EmployeeId
WHERE c.Country = 'Brazil' AND e.EmployeeId > 1 GROUP BY e.LastName
-- fixed:
SELECT e.LastName, (SELECT COUNT(*) FROM Customer WHERE SupportRepId = e.EmployeeId AND Country = 'Brazil') FROM Employee e WHERE e.EmployeeId > 1

-- # everyone has invoices, but not such large ones
-- warning: 55 rows
SELECT c.Email, MAX(i.Total) FROM Customer c LEFT JOIN Invoice i ON i.CustomerId = c.CustomerId WHERE (i.Total > 20) GROUP BY c.Email
-- fixed:
SELECT c.Email, (SELECT MAX(Total) FROM Invoice i WHERE i.CustomerId = c.CustomerId AND Total > 20) FROM Customer c

-- # a right join
-- warning: 5 rows
SELECT e.LastName FROM Customer c RIGHT JOIN Employee e ON c.SupportRepId = e.EmployeeId WHERE c.Country = 'Brazil'

-- # a filter on what is looked up is most likely meant
-- note: 1 row
SELECT e.LastName FROM Employee e LEFT JOIN Employee boss ON boss.EmployeeId = e.ReportsTo WHERE boss.City = 'Calgary'

-- # a lookup that always finds its row
SELECT i.Total FROM Invoice i LEFT JOIN Customer c ON c.CustomerId = i.CustomerId WHERE c.Country = 'USA'

-- # looking for the rows without a match
SELECT a.Name FROM Artist a LEFT JOIN Album b ON b.ArtistId = a.ArtistId WHERE b.AlbumId IS NULL

-- # the filter allows for them
SELECT a.Name FROM Artist a LEFT JOIN Album b ON b.ArtistId = a.ArtistId WHERE (b.Title LIKE 'A%' OR b.Title IS NULL) AND COALESCE(b.AlbumId, 0) < 50

-- # the filter is in the join
SELECT a.Name FROM Artist a LEFT JOIN Album b ON b.ArtistId = a.ArtistId AND b.Title LIKE 'A%' WHERE a.ArtistId < 50

-- # the filter completes the key of the optional table
-- warning: 16 rows
SELECT p.Name, t.TrackId FROM Playlist p LEFT JOIN PlaylistTrack t ON t.PlaylistId = p.PlaylistId WHERE t.TrackId = 2819 AND p.PlaylistId > 0
-- fixed:
SELECT p.Name, t.TrackId FROM Playlist p LEFT JOIN PlaylistTrack t ON t.PlaylistId = p.PlaylistId AND t.TrackId = 2819

-- # an inner join after the outer one
-- on: sqlite duckdb
-- warning: matching with track removes them: 71 rows
SELECT r.ArtistId, COUNT(t.TrackId) FROM Artist r
LEFT JOIN Album a ON a.ArtistId = r.ArtistId JOIN Track t ON t.AlbumId = a.AlbumId
GROUP BY r.ArtistId
-- fixed:
SELECT r.ArtistId, COUNT(t.TrackId) FROM Artist r
LEFT JOIN Album a ON a.ArtistId = r.ArtistId LEFT JOIN Track t ON t.AlbumId = a.AlbumId
GROUP BY r.ArtistId

-- # an inner join inside the outer one
-- on: sqlite duckdb
SELECT r.ArtistId, COUNT(t.TrackId) FROM Artist r
LEFT JOIN (Album a JOIN Track t ON t.AlbumId = a.AlbumId) ON a.ArtistId = r.ArtistId
GROUP BY r.ArtistId

-- # a later inner join with the kept table
-- on: sqlite duckdb
SELECT g.Name, COUNT(l.InvoiceLineId) FROM Track t
LEFT JOIN InvoiceLine l ON l.TrackId = t.TrackId JOIN Genre g ON g.GenreId = t.GenreId
GROUP BY g.Name
