-- Right queries through steps and views, which Spider hardly has. `billing` is the tests' own.

-- chinook
SELECT c.Country, SUM(i.Total) AS revenue FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId GROUP BY c.Country ORDER BY revenue DESC LIMIT 5;
WITH sold AS (SELECT l.TrackId, l.UnitPrice * l.Quantity AS amount FROM InvoiceLine l)
SELECT g.Name, SUM(s.amount) AS revenue FROM sold s JOIN Track t ON t.TrackId = s.TrackId JOIN Genre g ON g.GenreId = t.GenreId GROUP BY g.Name;
WITH buyers AS (SELECT c.SupportRepId, i.Total FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId WHERE c.Country = 'Canada')
SELECT e.LastName, SUM(b.Total) FROM Employee e JOIN buyers b ON b.SupportRepId = e.EmployeeId GROUP BY e.LastName;
WITH spent AS (SELECT i.CustomerId, SUM(i.Total) AS amount FROM Invoice i GROUP BY i.CustomerId)
SELECT c.Country, AVG(s.amount) FROM spent s JOIN Customer c ON c.CustomerId = s.CustomerId GROUP BY c.Country;
SELECT a.Title, SUM(t.Milliseconds) / 60000.0 AS minutes FROM Album a JOIN Track t ON t.AlbumId = a.AlbumId GROUP BY a.AlbumId ORDER BY minutes DESC LIMIT 10;
SELECT AVG(x.Bytes) FROM (SELECT t.Bytes FROM Track t JOIN MediaType m ON m.MediaTypeId = t.MediaTypeId WHERE m.Name = 'MPEG audio file') x;
SELECT c.Country, COUNT(DISTINCT c.CustomerId) AS customers, COUNT(DISTINCT i.InvoiceId) AS invoices FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId GROUP BY c.Country;
SELECT strftime('%Y', i.InvoiceDate) AS year, SUM(i.Total) FROM Invoice i GROUP BY year;
SELECT r.Name, COUNT(a.AlbumId) AS albums FROM Artist r LEFT JOIN Album a ON a.ArtistId = r.ArtistId GROUP BY r.ArtistId;
SELECT p.Name, SUM(t.UnitPrice) FROM Playlist p JOIN PlaylistTrack pt ON pt.PlaylistId = p.PlaylistId JOIN Track t ON t.TrackId = pt.TrackId GROUP BY p.PlaylistId;
SELECT COUNT(*) AS tracks FROM Track t WHERE t.Composer IS NULL AND t.TrackId NOT IN (SELECT l.TrackId FROM InvoiceLine l);
WITH per_country AS (SELECT i.BillingCountry AS country, COUNT(*) AS invoices FROM Invoice i GROUP BY i.BillingCountry), overall AS (SELECT COUNT(*) AS invoices FROM Invoice)
SELECT p.country, 100.0 * p.invoices / o.invoices AS share FROM per_country p CROSS JOIN overall o;
SELECT SUM(i.Total) FROM Invoice i WHERE i.InvoiceDate >= '2023-01-01' AND i.InvoiceDate < '2023-01-16';
SELECT SUM(l.Quantity * t.UnitPrice) FROM InvoiceLine l JOIN Track t ON t.TrackId = l.TrackId JOIN Genre g ON g.GenreId = t.GenreId WHERE g.Name = 'Blues';

-- northwind
SELECT v.ShipCountry, SUM(v.ExtendedPrice) FROM Invoices v GROUP BY v.ShipCountry;
SELECT SUM(q.Freight) FROM "Orders Qry" q WHERE q.Country = 'Germany';
SELECT o.EmployeeID, SUM(s.Subtotal), AVG(o.Freight) FROM Orders o JOIN "Order Subtotals" s ON s.OrderID = o.OrderID GROUP BY o.EmployeeID;
SELECT p.CategoryName, SUM(p.UnitsInStock * p.UnitPrice) AS stock FROM ProductDetails_V p GROUP BY p.CategoryName;
SELECT s.CompanyName, SUM(o.Freight) FROM Shippers s JOIN Orders o ON o.ShipVia = s.ShipperID WHERE o.ShippedDate IS NOT NULL GROUP BY s.CompanyName;
WITH sold AS (SELECT d.ProductID, SUM(d.ExtendedPrice) AS amount FROM "Order Details Extended" d GROUP BY d.ProductID)
SELECT c.CategoryName, SUM(s.amount), SUM(p.UnitsInStock) FROM Products p JOIN sold s ON s.ProductID = p.ProductID JOIN Categories c ON c.CategoryID = p.CategoryID GROUP BY c.CategoryName;
WITH late AS (SELECT o.CustomerID, o.Freight FROM Orders o WHERE o.ShippedDate > o.RequiredDate)
SELECT c.Country, SUM(l.Freight) FROM late l JOIN Customers c ON c.CustomerID = l.CustomerID GROUP BY c.Country;
SELECT v.ShipperName, COUNT(DISTINCT v.OrderID) AS orders FROM Invoices v GROUP BY v.ShipperName;
SELECT strftime('%Y-%m', y.ShippedDate) AS month, SUM(y.Subtotal) FROM "Summary of Sales by Year" y WHERE y.ShippedDate >= '2017-01-01' AND y.ShippedDate < '2018-01-01' GROUP BY month;
SELECT AVG(p.UnitPrice) FROM "Alphabetical list of products" p WHERE p.CategoryName = 'Beverages';
SELECT c.CompanyName, COUNT(o.OrderID) FROM Customers c LEFT JOIN Orders o ON o.CustomerID = c.CustomerID GROUP BY c.CustomerID;
SELECT SUM(x.Freight) FROM (SELECT DISTINCT v.OrderID, v.Freight FROM Invoices v WHERE v.Discount > 0) x;

-- billing
SELECT COUNT(*) FROM accounts a WHERE a.is_test IS NOT TRUE;
SELECT a.country, SUM(i.fee_usd) FROM invoices i JOIN accounts a ON a.account_id = i.account_id WHERE a.is_test IS NOT TRUE GROUP BY a.country;
WITH customers AS (SELECT a.account_id FROM accounts a WHERE a.is_partner IS NOT TRUE)
SELECT SUM(p.mrr_cents) FROM plan_history p JOIN customers c ON c.account_id = p.account_id WHERE p.valid_to IS NULL;
SELECT p.plan_name, COUNT(*) FROM plan_history p WHERE p.valid_from <= '2025-06-30' AND p.valid_to > '2025-06-30' GROUP BY p.plan_name;
SELECT SUM(h.mrr_cents) FROM plans_held h WHERE h.valid_to IS NULL;
SELECT a.country, SUM(b.balance) FROM balances b JOIN accounts a ON a.account_id = b.account_id WHERE b.snapshot_date = '2026-03-31' GROUP BY a.country;
SELECT i.currency, AVG(i.amount_cents) FROM invoices i WHERE i.status = 'paid' GROUP BY i.currency;
SELECT SUM(l.price) FROM invoice_lines l JOIN invoices i ON i.invoice_id = l.invoice_id WHERE i.currency = 'USD';
SELECT SUM(i.amount_cents * f.usd_rate) FROM invoices i JOIN fx_rates f ON f.currency = i.currency AND f.month = date(i.issued_on, 'start of month');
SELECT COUNT(*) FILTER (WHERE e.properties->>'platform' = 'iOS') FROM events e;
