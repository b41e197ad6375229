  - What was our revenue in Germany last month?
  - What was our revenue in France in March?
  - What was our revenue from Backpacks last year?

# Samples of what a team settles over time, written for this demo. With them the questions above
# need no model, and nor do the same questions for another country, category or period.
rules:
  - {table: orders, where: status <> 'cancelled', why: Cancelled orders do not count.}

answers:
  - question: How many customers are in each segment?
    sql: SELECT segment, COUNT(*) AS customers FROM customers GROUP BY segment ORDER BY customers DESC
  - question: What was our revenue last year?
    sql: |
      SELECT SUM(l.net_revenue) AS revenue
      FROM order_lines l JOIN orders o ON o.order_id = l.order_id
      WHERE o.status <> 'cancelled' AND o.order_date >= '2025-01-01' AND o.order_date < '2026-01-01'
  - question: Which 5 products sold the most units?
    sql: |
      SELECT p.name AS product, SUM(l.quantity) AS units
      FROM order_lines l
      JOIN orders o ON o.order_id = l.order_id
      JOIN products p ON p.product_id = l.product_id
      WHERE o.status <> 'cancelled'
      GROUP BY p.product_id, p.name ORDER BY units DESC LIMIT 5
  - question: How many orders did we get per country?
    sql: |
      SELECT billing_country, COUNT(*) AS orders FROM orders
      WHERE status <> 'cancelled' GROUP BY billing_country ORDER BY orders DESC
  - question: How many orders did we have each month this year?
    sql: |
      SELECT DATE_TRUNC('month', order_date) AS month, COUNT(*) AS orders FROM orders
      WHERE status <> 'cancelled' AND order_date >= '2025-01-01' AND order_date < '2026-01-01'
      GROUP BY 1 ORDER BY 1
  - question: What are the most common reasons for refunds?
    sql: SELECT reason, COUNT(*) AS refunds FROM refunds GROUP BY reason ORDER BY refunds DESC
  - question: What was our revenue in Germany last month?
    sql: |
      SELECT SUM(l.net_revenue) AS revenue
      FROM order_lines l JOIN orders o ON o.order_id = l.order_id
      WHERE o.status <> 'cancelled' AND o.billing_country = 'Germany'
        AND o.order_date >= '2025-11-01' AND o.order_date < '2025-12-01'
  - question: What was our revenue from Tents last year?
    sql: |
      SELECT SUM(l.net_revenue) AS revenue
      FROM order_lines l
      JOIN orders o ON o.order_id = l.order_id
      JOIN products p ON p.product_id = l.product_id
      JOIN categories c ON c.category_id = p.category_id
      WHERE o.status <> 'cancelled' AND c.name = 'Tents'
        AND o.order_date >= '2025-01-01' AND o.order_date < '2026-01-01'
