# MySQL or MariaDB. Copy this file up into workspaces/ to use it.
name: billing
database:
  # Use an account that is granted only SELECT, and not FILE.
  url: mysql+pymysql://reader:${BILLING_PASSWORD}@localhost:3306/billing
  tables: [invoices, "invoice_*", customers]
  hidden_columns: [customers.iban]
