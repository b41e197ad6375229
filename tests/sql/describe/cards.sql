-- Each query follows the lines of its explanation on a card.

-- Sum of net revenue.
-- Orders placed in 2025.
SELECT sum(net_revenue) FROM orders WHERE order_date >= '2025-01-01' AND order_date < '2026-01-01'

-- Number of orders placed in March 2025.
SELECT count(*) FROM orders WHERE year(order_date) = 2025 AND month(order_date) = 3

-- Number of orders placed from 8 Mar to 5 Apr 2025.
SELECT count(*) FROM orders WHERE order_date BETWEEN DATE '2025-03-08' AND DATE '2025-04-05'

-- Number of orders.
-- Only where calendar month of order date is November or December; day of the week of order date is Sunday.
SELECT count(*) FROM orders WHERE month(order_date) IN (11, 12) AND dayofweek(order_date) = 0

-- Number of customers.
-- Only where creation date is from 1 January 2025 to the very start of 31 December 2025.
SELECT count(*) FROM customers WHERE created_at BETWEEN '2025-01-01' AND '2025-12-31'

-- Number of orders placed in the last 30 days.
SELECT count(*) FROM orders WHERE order_date >= current_date - INTERVAL 30 DAY

-- Number of orders placed last month.
SELECT count(*) FROM orders WHERE date_trunc('month', order_date) = date_trunc('month', current_date
  - INTERVAL 1 MONTH)

-- Number of orders placed last year.
SELECT count(*) FROM orders WHERE year(order_date) = year(current_date) - 1

-- Number of orders.
-- Only where order date is before the start of the current month.
SELECT count(*) FROM orders WHERE order_date < date_trunc('month', current_date)

-- Number of orders.
-- Only where year of order date is 2023 or 2025.
SELECT count(*) FROM orders WHERE year(order_date) = 2023 OR year(order_date) = 2025

-- Number of orders.
-- Only where it is not true that (order date is in January 2025).
SELECT count(*) FROM orders WHERE NOT (order_date >= '2025-01-01' AND order_date < '2025-02-01')

-- Number of orders shipped since 1 June 2025.
SELECT count(*) FROM orders WHERE coalesce(try_strptime(shipped_on, '%d/%m/%Y'), try_cast(shipped_on
  AS DATE)) >= '2025-06-01'

-- Number of invoices.
-- Only where status is past due.
SELECT count(*) FROM invoices WHERE status = 3

-- Number of orders.
-- Only where category is Tents or Backpacks. Cancelled or refunded orders left out.
SELECT count(*) FROM orders WHERE category_id IN (1, 2) AND status NOT IN ('cancelled', 'refunded')

-- Number of orders.
-- Only where category ID is 7.
SELECT count(*) FROM orders WHERE category_id = 7

-- Number of customers.
-- Only where customer has card. Test customers left out. Deleted customers left out.
SELECT count(*) FROM customers WHERE is_test IS NOT TRUE AND deleted_at IS NULL AND has_card

-- Number of customers.
-- Only where referrer is filled in. Test customers left out.
SELECT count(*) FROM customers WHERE NOT coalesce(is_test, false) AND referrer_id IS NOT NULL

-- Number of invoices.
-- Paid invoices left out.
SELECT count(*) FROM invoices WHERE paid_at IS NULL

-- Name of each customer.
-- Only customers with no orders placed in 2025.
SELECT name FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id =
  c.customer_id AND year(o.order_date) = 2025)

-- Name of each customer.
-- Only customers with no invoices whose status is past due.
SELECT name FROM customers WHERE customer_id NOT IN (SELECT customer_id FROM invoices WHERE status =
  3)

-- List of customer name.
-- Only customers with no orders.
SELECT c.name FROM customers c LEFT JOIN orders o ON o.customer_id = c.customer_id WHERE o.order_id
  IS NULL

-- Number of orders for each customer.
-- Orders count only where quantity is more than 2.
SELECT c.name, count(o.order_id) FROM customers c LEFT JOIN orders o ON o.customer_id =
  c.customer_id AND o.quantity > 2 GROUP BY c.customer_id, c.name

-- Number of orders.
-- Leaving out customers whose email ends with @example.com.
SELECT count(*) FROM orders WHERE customer_id NOT IN (SELECT customer_id FROM customers WHERE email
  LIKE '%@example.com')

-- Number of orders.
-- Only customers marked test.
SELECT count(*) FROM orders WHERE customer_id IN (SELECT customer_id FROM customers WHERE is_test)

-- Number of orders.
-- Only categories whose name is Tents.
SELECT count(*) FROM orders WHERE category_id = (SELECT category_id FROM categories WHERE name =
  'Tents')

-- Order ID of each order.
-- Only where net revenue is more than the average net revenue of orders of the same category.
SELECT order_id FROM orders o WHERE net_revenue > (SELECT avg(net_revenue) FROM orders p WHERE
  p.category_id = o.category_id)

-- Sum of amount, converted at the exchange rate.
SELECT sum(i.amount_cents / 100.0 * f.usd_rate) FROM invoices i JOIN fx_rates f ON f.currency =
  i.currency AND f.month = date_trunc('month', i.issued_on)

-- Sum of amount for each currency.
SELECT currency, sum(amount_cents) / 100.0 FROM invoices GROUP BY 1

-- Number of plans for each tier.
-- Only the latest plan of each customer, by valid from. Of those, only where tier is not free.
SELECT tier, count(*) FROM (SELECT *, row_number() OVER (PARTITION BY customer_id ORDER BY
  valid_from DESC) AS rn FROM plans) p WHERE rn = 1 AND tier <> 'free' GROUP BY 1

-- 1. Invoices. Each customer and issue date counts once.
-- 2. Sum of amount cents.
SELECT sum(amount_cents) FROM (SELECT * FROM invoices QUALIFY row_number() OVER (PARTITION BY
  customer_id, issued_on ORDER BY invoice_id) = 1)

-- Customer ID and tier of each plan.
-- Only the latest plan of each customer, by valid from.
SELECT DISTINCT ON (customer_id) customer_id, tier FROM plans ORDER BY customer_id, valid_from DESC

-- Number of plans.
-- Plans valid on 30 June 2025.
SELECT count(*) FROM plans WHERE valid_from <= '2025-06-30' AND (valid_to IS NULL OR valid_to >
  '2025-06-30')

-- Number of plans.
-- Only current plans.
SELECT count(*) FROM plans WHERE valid_to IS NULL

-- Sum of net revenue as a percentage of the total, for each status.
SELECT status, 100.0 * sum(net_revenue) / sum(sum(net_revenue)) OVER () FROM orders GROUP BY 1

-- Percentage of invoices where status is past due.
SELECT 100.0 * count(*) FILTER (WHERE status = 3) / count(*) FROM invoices

-- Share of orders where quantity is more than 1.
SELECT avg(CASE WHEN quantity > 1 THEN 1.0 ELSE 0 END) FROM orders

-- Running total of sum of net revenue by month of order date (earliest first), for each month of order date.
SELECT date_trunc('month', order_date) AS m, sum(sum(net_revenue)) OVER (ORDER BY
  date_trunc('month', order_date)) FROM orders GROUP BY 1

-- 1. Sum of net revenue for each month of order date.
-- 2. Relative change in revenue from 12 months earlier.
WITH m AS (SELECT date_trunc('month', order_date) AS month, sum(net_revenue) AS revenue FROM orders
  GROUP BY 1) SELECT month, revenue / lag(revenue, 12) OVER (ORDER BY month) - 1 FROM m

-- 1. Sum of net revenue for each year of order date.
-- 2. Revenue − revenue of the other row. Matched where year of order date of the other row is year of order date − 1.
WITH y AS (SELECT year(order_date) AS yr, sum(net_revenue) AS revenue FROM orders GROUP BY 1) SELECT
  a.yr, a.revenue - b.revenue FROM y a JOIN y b ON b.yr = a.yr - 1

-- 1. Spend: sum of net revenue for each customer. Only where number of orders is more than 1.
-- 2. Average spend per customer for each country.
WITH s AS (SELECT customer_id, sum(net_revenue) AS spend FROM orders GROUP BY 1 HAVING count(*) > 1)
  SELECT c.country, avg(s.spend) FROM s JOIN customers c USING (customer_id) GROUP BY 1

-- Sum of quantity.
WITH a AS (SELECT * FROM orders), b AS (SELECT order_id, quantity FROM a) SELECT sum(quantity) FROM
  b

-- Number of customers.
-- Only where country is germany or deutschland.
SELECT count(*) FROM customers WHERE lower(trim(country)) IN ('germany', 'deutschland')

-- Number of customers for each country (spellings merged).
SELECT CASE WHEN country IN ('UK', 'GB') THEN 'United Kingdom' ELSE country END AS country, count(*)
  FROM customers GROUP BY 1

-- Number of orders for each size.
-- Size is small if quantity is less than 3, otherwise large.
SELECT CASE WHEN quantity < 3 THEN 'small' ELSE 'large' END AS size, count(*) FROM orders GROUP BY 1

-- Number of orders.
-- Only where platform is “iOS”; quantity is more than 5 or net revenue is at least 10,000.
SELECT count(*) FROM orders WHERE meta->>'platform' = 'iOS' AND (quantity > 5 OR net_revenue >=
  10000)

-- Average days from issue date to payment date per invoice; median amount cents per invoice.
SELECT avg(date_diff('day', issued_on, paid_at)), median(amount_cents) FROM invoices

-- Name and name of the referrer of each customer.
-- Only where country of the referrer is Italy.
SELECT c.name, r.name FROM customers c JOIN customers r ON r.customer_id = c.referrer_id WHERE
  r.country = 'Italy'

-- 1. Customer ID of each order. Only where quantity is more than 9.
-- 2. Customer ID of each invoice.
-- 3. The rows of step 1 that are not in step 2.
SELECT customer_id FROM orders WHERE quantity > 9 EXCEPT SELECT customer_id FROM invoices

-- Only rows with orders whose quantity is more than 9.
SELECT 1 WHERE EXISTS (SELECT 1 FROM orders WHERE quantity > 9)

-- Order ID of each order.
-- Any 3 rows.
SELECT order_id FROM orders LIMIT 3

-- Order ID of each order.
-- Only where status is “{x} or y”.
SELECT order_id FROM orders WHERE status = '{x} or y'

-- Number of customers.
-- Leaving out customers whose country is Italy.
SELECT count(*) FROM customers WHERE name NOT IN (SELECT name FROM customers WHERE country = 'Italy')
