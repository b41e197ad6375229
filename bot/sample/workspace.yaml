# The sample shop on the `$route` route. `tht demo` builds its data and keeps edits to this file.
format_version: 1
name: $name
description: An online shop for outdoor gear. Amounts are in euros.
currency: EUR
database:
  url: duckdb:///../sample/shop.duckdb
  hidden_columns: [customers.email]
review:
  route: $route
slack:
  channels: [$channel]

tables:
  orders:
    description: One row per order, cancelled ones included.
    columns:
      order_date: When it was placed.
      ship_date: When it left; empty if pending or cancelled.
      billing_country: Where the payer lives.
      shipping_country: Where the parcel goes.
      shipping_fee: Charged once per order.
  order_lines:
    description: One row per item of an order.
    columns:
      gross_revenue: Sales before discounts.
      net_revenue: Sales after discounts.
  products:
    description: What the shop sells.
    columns:
      unit_cost: What the shop pays for one.
  customers: People with an account.
  refunds: Money paid back for returned items.
  categories: Groups of products.
  suppliers: Makers of products.
  carriers: Companies that deliver orders.

glossary:
  repeat customer: A customer with more than one order.
  margin: order_lines.net_revenue minus order_lines.quantity times products.unit_cost.
  DACH: Germany, Austria and Switzerland.$terms

questions:
  - How many customers are in each segment?
  - What was our revenue last year?
  - Which 5 products sold the most units?
  - How many orders did we get per country?
  - How many orders did we have each month this year?
  - What are the most common reasons for refunds?
