-- # two primary keys
-- warning: linked by invoice customer id
SELECT SUM(i.Total) FROM Customer c JOIN Invoice i ON i.InvoiceId = c.CustomerId
-- fixed:
SELECT SUM(Total) FROM Invoice

-- # a key to another table
-- warning: do not belong together
SELECT g.Name, COUNT(*) FROM Track t JOIN Genre g ON t.MediaTypeId = g.GenreId GROUP BY g.Name
-- fixed:
SELECT g.Name, COUNT(*) FROM Track t JOIN Genre g ON t.GenreId = g.GenreId GROUP BY g.Name

-- # a table in between is skipped
-- warning: the first identifies Album and the second Artist
SELECT a.Name, COUNT(*) FROM Track t JOIN Artist a ON t.AlbumId = a.ArtistId GROUP BY a.Name

-- # through a step
-- warning: invoice id
WITH big AS (SELECT InvoiceId AS id, CustomerId AS buyer FROM Invoice WHERE Total > 10)
SELECT COUNT(*) FROM big JOIN Customer c ON c.CustomerId = big.id
-- fixed:
SELECT COUNT(*) FROM Invoice WHERE Total > 10

-- # in a subquery
-- warning: the first identifies Customer and the second Invoice
SELECT Email FROM Customer WHERE CustomerId IN (SELECT InvoiceId FROM InvoiceLine)

-- # through a view
-- data: northwind
-- warning: order employee id
SELECT COUNT(*) FROM "Orders Qry" q JOIN Shippers s ON s.ShipperID = q.EmployeeID
-- fixed:
SELECT 830

-- # an undeclared join is fine
SELECT COUNT(*) FROM Customer c JOIN Employee e ON e.City = c.City

-- # two references to the same table
SELECT COUNT(*) FROM InvoiceLine l JOIN PlaylistTrack p ON p.TrackId = l.TrackId

-- # a table joined to itself
SELECT COUNT(*) FROM Employee e JOIN Employee boss ON boss.EmployeeId = e.ReportsTo

-- # a further equality beside the key
SELECT COUNT(*) FROM Track t JOIN Genre g ON g.GenreId = t.GenreId AND t.MediaTypeId = g.GenreId

-- # a quantity whose values are keys by chance
-- warning: invoice line quantity
SELECT COUNT(DISTINCT t.TrackId) FROM InvoiceLine l JOIN Track t ON t.TrackId = l.Quantity
-- fixed:
SELECT COUNT(DISTINCT TrackId) FROM InvoiceLine

-- # a self-join on the primary key
SELECT a.LastName FROM Employee a JOIN Employee b ON b.EmployeeId = a.EmployeeId

-- # two tables' own keys, where the data confirms an inferred one
-- data: billing
-- warning: linked by invoice account id
SELECT COUNT(*) FROM invoices i JOIN accounts a ON a.account_id = i.invoice_id
-- fixed:
SELECT 120
