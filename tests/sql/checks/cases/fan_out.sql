-- # an invoice's total summed once for each of its lines
-- warning: 412 rows of Invoice became 2,240 rows
SELECT SUM(i.Total) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId
-- fixed:
SELECT SUM(Total) FROM Invoice

-- # tables joined only to filter
-- warning: the total of Invoice Total
SELECT c.Country, SUM(Total) AS revenue FROM InvoiceLine l JOIN Invoice i ON l.InvoiceId = i.InvoiceId
JOIN Track t ON t.TrackId = l.TrackId JOIN Customer c ON c.CustomerId = i.CustomerId
WHERE t.GenreId = 1 AND c.Country <> 'USA' GROUP BY c.Country
-- fixed:
SELECT c.Country, SUM(Total) FROM Invoice i JOIN Customer c ON c.CustomerId = i.CustomerId
WHERE c.Country <> 'USA' AND InvoiceId IN (SELECT InvoiceId FROM InvoiceLine JOIN Track USING (TrackId) WHERE GenreId = 1)
GROUP BY c.Country

-- # no fix where another figure needs the lines
-- warning: counts the same amount several times
SELECT SUM(i.Total), SUM(l.Quantity) FROM Invoice i JOIN InvoiceLine l USING (InvoiceId)

-- # repeated within the groups
-- warning: repeats a row of Invoice
SELECT t.GenreId, SUM(i.Total) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId
JOIN Track t ON t.TrackId = l.TrackId GROUP BY t.GenreId

-- # through a step that does not show the key
-- warning: 412 rows of Invoice became 2,240 rows
WITH sold AS (SELECT i.Total AS amount, l.TrackId FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId)
SELECT SUM(amount) FROM sold

-- # through a subquery in a step with a list of names
-- warning: 412 rows of Invoice became 2,240 rows
-- step: summed
WITH sold (amount) AS (SELECT x.Total * 2 FROM (SELECT Total FROM Invoice JOIN InvoiceLine USING (InvoiceId)) x),
summed AS (SELECT SUM(amount) AS amount FROM sold) SELECT * FROM summed

-- # a step's sums joined to finer rows
-- warning: 59 rows of the summary of invoice became 412 rows
WITH spent AS (SELECT CustomerId, SUM(Total) AS amount FROM Invoice GROUP BY CustomerId)
SELECT SUM(s.amount) FROM spent s JOIN Invoice i ON i.CustomerId = s.CustomerId
-- fixed:
SELECT SUM(Total) FROM Invoice

-- # carried through a grouping that is finer than the invoice
-- warning: 412 rows of Invoice
WITH priced AS (SELECT i.InvoiceId, i.Total, l.TrackId, COUNT(*) AS n FROM Invoice i
JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId GROUP BY i.InvoiceId, i.Total, l.TrackId)
SELECT SUM(Total) FROM priced
-- fixed:
SELECT SUM(Total) FROM Invoice

-- # an average weighted by the lines
-- warning: more weight
SELECT AVG(i.Total) FROM Invoice i, InvoiceLine l WHERE l.InvoiceId = i.InvoiceId
-- fixed:
SELECT AVG(Total) FROM Invoice

-- # customers counted once for each invoice
-- warning: 59 rows of Customer became 412 rows
SELECT c.Country, COUNT(c.CustomerId) FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId GROUP BY c.Country
-- fixed:
SELECT Country, COUNT(*) FROM Customer GROUP BY Country

-- # a count of rows that is named after the repeated table
-- warning: 412 rows of Invoice became 2,240 rows
SELECT COUNT(*) AS invoice_count, SUM(l.Quantity) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId
-- fixed:
SELECT 412, 2240

-- # two lists of one track counted together
-- warning: combinations of invoice line and playlist track
SELECT t.GenreId, COUNT(*) FROM Track t JOIN InvoiceLine l ON l.TrackId = t.TrackId
JOIN PlaylistTrack p ON p.TrackId = t.TrackId GROUP BY t.GenreId

-- # in a window
-- warning: 412 rows of Invoice became 2,240 rows
SELECT l.InvoiceLineId, SUM(i.Total) OVER (PARTITION BY i.CustomerId) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId

-- # a view repeats each order's freight
-- data: northwind
-- warning: 830 rows of Orders became 2,155 rows
SELECT SUM(Freight) FROM Invoices
-- fixed:
SELECT SUM(Freight) FROM Orders

-- # a view, filtered and grouped
-- data: northwind
-- warning: rows of Orders became
SELECT ShipCountry, SUM(Freight) FROM Invoices WHERE Quantity > 20 GROUP BY ShipCountry
-- fixed:
SELECT ShipCountry, SUM(Freight) FROM Orders WHERE OrderID IN (SELECT OrderID FROM "Order Details" WHERE Quantity > 20) GROUP BY 1

-- # a view of sums inside a view, joined to the lines again
-- data: northwind
-- warning: 809 rows of order subtotals
SELECT SUM(s.Subtotal), MAX(d.Quantity) FROM "Summary of Sales by Year" s JOIN "Order Details" d ON d.OrderID = s.OrderID

-- # a view of a view that shows no key and has a hidden column
-- data: depot
-- warning: 10 rows of parcel became 20 rows
SELECT SUM(amount) FROM fees

-- # tables without keys
-- data: depot
-- warning: 10 rows of label became 20 rows
SELECT SUM(l.cost) FROM label l JOIN scan s ON s.parcel_id = l.parcel_id
-- fixed:
SELECT 20

-- # no key, but one row each in the data
-- data: depot
SELECT SUM(p.fee) FROM parcel p JOIN label l ON l.parcel_id = p.id

-- # a filter leaves one row each
-- data: depot
SELECT SUM(p.fee) FROM parcel p JOIN scan s ON s.parcel_id = p.id WHERE s.place = 'door'

-- # a view's own finest rows
-- data: northwind
SELECT SUM(ExtendedPrice), SUM(Quantity), COUNT(*) FROM Invoices

-- # a view that only looks things up
-- data: northwind
SELECT SUM(q.Freight), SUM(s.Subtotal) FROM "Orders Qry" q JOIN "Order Subtotals" s ON s.OrderID = q.OrderID

-- # a quantity times a price that is looked up
SELECT SUM(l.Quantity * t.UnitPrice) FROM InvoiceLine l JOIN Track t ON t.TrackId = l.TrackId

-- # lines summed before the join
WITH sold AS (SELECT InvoiceId, SUM(Quantity) AS n FROM InvoiceLine GROUP BY InvoiceId)
SELECT SUM(i.Total), SUM(s.n) FROM Invoice i JOIN sold s ON s.InvoiceId = i.InvoiceId

-- # repeats removed by DISTINCT
SELECT SUM(Total) FROM (SELECT DISTINCT i.InvoiceId, i.Total FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId) x

-- # distinct counts and extremes do not mind repeats
SELECT COUNT(DISTINCT i.InvoiceId), MAX(i.Total), COUNT(*) AS line_count FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId

-- # counting a customer's own rows counts the invoices
SELECT c.Email, COUNT(c.CustomerId), AVG(c.SupportRepId) FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId GROUP BY c.Email

-- # a condition on the parent is only a filter
SELECT SUM(CASE WHEN c.Country = 'USA' THEN i.Total ELSE 0 END), SUM(CASE WHEN c.Country = 'USA' THEN 1 ELSE 0 END)
FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId

-- # pairs of tracks bought together
SELECT a.TrackId, COUNT(*) FROM InvoiceLine a JOIN InvoiceLine b ON a.InvoiceId = b.InvoiceId AND a.TrackId < b.TrackId GROUP BY a.TrackId

-- # a customer's lists counted under their own names
SELECT c.Country, COUNT(*) AS invoices FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId GROUP BY c.Country

-- # a count that may be meant of customers
-- note: The count is of rows of Invoice, not of Customer
SELECT COUNT(*) FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId WHERE i.Total > 5

-- # one table joined twice to no purpose
-- warning: combinations of Invoice and Invoice
SELECT c.Email, COUNT(*) FROM Customer c JOIN Invoice a ON a.CustomerId = c.CustomerId
JOIN Invoice b ON b.CustomerId = c.CustomerId GROUP BY c.Email

-- # the tracks of each genre
SELECT g.Name, COUNT(*) FROM Genre g JOIN Track t ON t.GenreId = g.GenreId GROUP BY g.Name

-- # the tracks of one genre
SELECT COUNT(*) FROM Genre g JOIN Track t ON t.GenreId = g.GenreId WHERE g.Name = 'Jazz'

-- # the items of a list are rows of their own
-- on: duckdb postgres trino
SELECT SUM(u.n) FROM Genre g CROSS JOIN UNNEST(ARRAY[1, g.GenreId]) AS u (n)

-- # a median
-- on: duckdb
-- warning: the figure worked out from Invoice Total
SELECT MEDIAN(i.Total) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId
-- fixed:
SELECT MEDIAN(Total) FROM Invoice

-- # a percentile within a group
-- on: duckdb
-- warning: the figure worked out from Invoice Total
SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY i.Total)
FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId
-- fixed:
SELECT MEDIAN(Total) FROM Invoice

-- # a median of the finer rows
-- on: duckdb
SELECT MEDIAN(l.UnitPrice) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId

-- # an invoice's total added to each of its lines
-- warning: the total of invoice total
SELECT SUM(i.Total + l.UnitPrice) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId

-- # the same sum, made in a step
-- warning: the total of invoice total
WITH s AS (SELECT l.UnitPrice * l.Quantity + COALESCE(i.Total, 0) AS x FROM InvoiceLine l JOIN Invoice i ON l.InvoiceId = i.InvoiceId)
SELECT SUM(x) FROM s

-- # a margin over a list price
SELECT SUM(l.UnitPrice - t.UnitPrice) FROM InvoiceLine l JOIN Track t ON t.TrackId = l.TrackId

-- # the list price of each line sold
-- note: track unit price
SELECT SUM(t.UnitPrice), SUM(l.Quantity) FROM InvoiceLine l JOIN Track t ON t.TrackId = l.TrackId

-- # a price that something other than sales repeats
-- warning: track unit price
SELECT t.Name, SUM(t.UnitPrice) FROM Track t JOIN PlaylistTrack p ON p.TrackId = t.TrackId GROUP BY t.TrackId, t.Name
-- fixed:
SELECT Name, UnitPrice FROM Track WHERE TrackId IN (SELECT TrackId FROM PlaylistTrack)

-- # a self-join on the primary key
SELECT SUM(a.Total), COUNT(*) FROM Invoice a JOIN Invoice b ON b.InvoiceId = a.InvoiceId

-- # a rate joined without its month
-- data: billing
-- warning: A row of invoices is matched with as many as 30 rows of fx rates
SELECT SUM(i.amount_cents * f.usd_rate) FROM invoices i JOIN fx_rates f ON f.currency = i.currency
-- fixed:
SELECT SUM(amount_cents * 2) FROM invoices

-- # a rate joined without its currency
-- data: billing
-- on: duckdb postgres
-- warning: as many as 4 rows
SELECT SUM(i.amount_cents * f.usd_rate) FROM invoices i JOIN fx_rates f ON f.month = DATE_TRUNC('month', i.issued_on)
-- fixed:
SELECT SUM(amount_cents * 2) FROM invoices

-- # the product made in a step
-- data: billing
-- warning: as many as 30 rows
WITH usd AS (SELECT i.status, i.amount_cents * f.usd_rate AS x FROM fx_rates f JOIN invoices i ON f.currency = i.currency)
SELECT status, SUM(x) FROM usd GROUP BY status

-- # a history joined without its dates
-- data: billing
-- warning: as many as 3 rows of plan history
SELECT SUM(i.fee_usd * p.mrr_cents) FROM invoices i JOIN plan_history p ON p.account_id = i.account_id
-- fixed:
SELECT 50 * (48 * 100 + 48 * 200 + 24 * 300)

-- # the rate of one month
-- data: billing
SELECT SUM(i.amount_cents * f.usd_rate) FROM invoices i JOIN fx_rates f ON f.currency = i.currency AND f.month = '2025-01-01'

-- # the total at each month's rate
-- data: billing
SELECT f.month, SUM(i.amount_cents * f.usd_rate) FROM invoices i JOIN fx_rates f ON f.currency = i.currency GROUP BY f.month

-- # the share of rows that an outer join matches
SELECT 100.0 * COUNT(m.EmployeeId) / COUNT(*) FROM Employee e LEFT JOIN Employee m ON m.EmployeeId = e.ReportsTo
