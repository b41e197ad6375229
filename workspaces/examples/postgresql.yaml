# PostgreSQL, with most of what a team would set. Only `name` and `database.url` are required.
# Files in this folder are not live: copy one up into workspaces/, where its relative paths then
# start, and run `tht doctor`. Every key is described in docs/admins/settings.md.
name: sales
description: Orders and customers of the web shop.
language: en
timezone: Europe/Rome

database:
  # Use an account that is granted only SELECT. Put its password in .env, just as it is.
  url: postgresql://reader:${SALES_PASSWORD}@localhost:5432/sales
  # ca_file: ../certificates/company-ca.pem   # another machine needs verified TLS
  timeout_seconds: 30
  schemas: [public]
  hidden_columns: [customers.email, customers.phone]
  # preview: after_approval   # run nothing until a reviewer has approved the SQL
  # send_values: false        # keep stored values out of the model's prompts

review:
  route: quick                # one card; `express` has three, `full` one for every phase and step
  four_eyes: true
  remind_after_hours: 4
  working_days: [mon, tue, wed, thu, fri]
  working_hours: 09:00-18:00

slack:
  channels: [C0123ABCD]       # the id is at the bottom of the channel's details
  reviewers: [U0456EFGH, S0789IJKL]
  phase_reviewers:
    F7: [S0789IJKL]
  admins: [U0456EFGH]

tables:
  orders:
    description: One row per order, cancelled ones included.
    columns:
      total: In euros, after discounts and before tax.
  customers: One row per account.

glossary:
  active customer: A customer with an order in the last 90 days.

questions:
  - How many active customers do we have?
