-- An outdoor shop. Every draw is a hash of the seed, a purpose and a row's number, so the data
-- does not depend on the order in which threads make it.
CREATE TEMP MACRO chance(purpose, n) AS
    (md5_number_lower(concat_ws(':', getvariable('seed'), purpose, n)) % 1000000) / 1000000.0;
CREATE TEMP MACRO pick(options, share) AS options[1 + floor(share * len(options))::INTEGER];
CREATE TEMP MACRO any_country(share) AS pick([
    'USA', 'Germany', 'Italy', 'United Kingdom', 'France', 'Canada', 'Spain', 'Netherlands',
    'Switzerland', 'Austria', 'Brazil', 'Japan'
], share ** 1.7);

CREATE TABLE categories (
    category_id INTEGER PRIMARY KEY,
    name VARCHAR NOT NULL
);
CREATE TABLE suppliers (
    supplier_id INTEGER PRIMARY KEY,
    name VARCHAR NOT NULL
);
CREATE TABLE products (
    product_id INTEGER PRIMARY KEY,
    name VARCHAR NOT NULL,
    category_id INTEGER NOT NULL REFERENCES categories (category_id),
    supplier_id INTEGER NOT NULL REFERENCES suppliers (supplier_id),
    list_price DECIMAL(10, 2) NOT NULL,
    unit_cost DECIMAL(10, 2) NOT NULL
);
CREATE TABLE customers (
    customer_id INTEGER PRIMARY KEY,
    name VARCHAR NOT NULL,
    email VARCHAR NOT NULL,
    segment VARCHAR,
    signup_date DATE NOT NULL
);
CREATE TABLE carriers (
    carrier_id INTEGER PRIMARY KEY,
    name VARCHAR NOT NULL
);
CREATE TABLE orders (
    order_id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (customer_id),
    carrier_id INTEGER REFERENCES carriers (carrier_id),
    order_date DATE NOT NULL,
    ship_date DATE,
    status VARCHAR NOT NULL,
    channel VARCHAR NOT NULL,
    billing_country VARCHAR NOT NULL,
    shipping_country VARCHAR NOT NULL,
    shipping_fee DECIMAL(10, 2) NOT NULL
);
CREATE TABLE order_lines (
    order_line_id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (order_id),
    product_id INTEGER NOT NULL REFERENCES products (product_id),
    quantity INTEGER NOT NULL,
    gross_revenue DECIMAL(12, 2) NOT NULL,
    discount DECIMAL(12, 2) NOT NULL,
    net_revenue DECIMAL(12, 2) NOT NULL
);
CREATE TABLE refunds (
    refund_id INTEGER PRIMARY KEY,
    order_line_id INTEGER NOT NULL REFERENCES order_lines (order_line_id),
    refund_date DATE NOT NULL,
    reason VARCHAR NOT NULL,
    amount DECIMAL(12, 2) NOT NULL
);

CREATE TEMP TABLE ranges AS FROM (VALUES
    (1, 'Tents', 240, ['Dome Tent', 'Tunnel Tent', 'Tarp']),
    (2, 'Backpacks', 95, ['Daypack', 'Trekking Pack', 'Duffel']),
    (3, 'Footwear', 120, ['Hiking Boot', 'Trail Shoe', 'Sandal']),
    (4, 'Clothing', 80, ['Rain Jacket', 'Fleece', 'Base Layer']),
    (5, 'Sleeping', 110, ['Sleeping Bag', 'Mat', 'Hammock']),
    (6, 'Cooking', 38, ['Stove', 'Pot Set', 'Flask']),
    (7, 'Climbing', 70, ['Rope', 'Harness', 'Helmet']),
    (8, 'Lighting', 30, ['Headlamp', 'Lantern', 'Torch'])
) AS ranges (category_id, name, usual_price, goods);
INSERT INTO categories SELECT category_id, name FROM ranges;

INSERT INTO suppliers SELECT generate_subscripts(names, 1), unnest(names) FROM (SELECT [
    'Alder & Finch', 'Bergwerk Müller', 'Cima Attrezzi', 'Driftwood Supply', 'Eiger Works',
    'Fjellstad', 'Granite Loom', 'Hoshino Gear', 'Isère Textiles', 'O''Rourke Outfitters'
] AS names);

INSERT INTO carriers VALUES (1, 'Swift Parcel'), (2, 'Blue Heron'), (3, 'Postline'), (4, 'Cargo Nord');

INSERT INTO products
SELECT id, name, category_id, 1 + floor(chance('supplier', id) * 10), price,
    price * (0.4 + 0.2 * chance('cost', id))
FROM (
    SELECT n + 1 AS id, category_id,
        ['Summit', 'Valley', 'Nomad', 'Glacier', 'Canyon'][n // 24 + 1]
            || ' ' || goods[n // 8 % 3 + 1] AS name,
        round(usual_price * (0.6 + 0.9 * chance('price', n))) - 0.1 AS price
    FROM range(120) AS numbers (n) JOIN ranges ON category_id = n % 8 + 1
) ORDER BY id;

-- Three years of days, each as busy as the shop's growth and the season make it.
CREATE TEMP TABLE days AS
SELECT day, (sum(weight) OVER (ORDER BY day) - weight) / sum(weight) OVER () AS share_before
FROM (
    SELECT getvariable('today') - (1095 - n)::INTEGER AS day,
        round((600 + n * 0.6) * (0.85 + 0.3 * chance('day', n))
            * [0.7, 0.7, 0.9, 1, 1.2, 1.3, 1.3, 1.1, 0.9, 0.8, 1.2, 1.4][month(day)]) AS weight
    FROM range(1096) AS numbers (n)
);

-- Customers join as orders go by, so a later order has more of them to come from.
CREATE TEMP TABLE placed AS
SELECT n AS order_id, day AS order_date,
    1 + floor(chance('buyer', n) ** 0.7 * (400 + n * 0.14))::INTEGER AS customer_id,
    chance('cancelled', n) < 0.06 AS cancelled,
    1 + floor(chance('carrier', n) ** 1.5 * 4)::INTEGER AS carrier_id,
    day + 1 + floor(chance('delay', n) ** 2 * (3 + 2 * carrier_id))::INTEGER AS leaves
FROM (SELECT n, (n - 0.5) / 40000 AS share FROM range(1, 40001) AS numbers (n))
ASOF JOIN days ON share >= share_before;

INSERT INTO customers
SELECT n,
    pick([
        'Ada', 'Bruno', 'Chiara', 'Dmitri', 'Elena', 'Farid', 'Grace', 'Hiro', 'Inès', 'João',
        'Kate', 'Lars', 'Maya', 'Noah', 'Olga', 'Pablo', 'Quinn', 'Rosa', 'Sven', 'Zoë'
    ], (n % 20 + 0.5) / 20) || ' ' || chr((65 + n // 500)::INTEGER) || '. ' || pick([
        'Adams', 'Bianchi', 'Costa', 'Dubois', 'Evans', 'Fischer', 'García', 'Hughes', 'Ito',
        'Jansen', 'Keller', 'Lopez', 'Moreau', 'Novak', 'O''Brien', 'Patel', 'Rossi', 'Silva',
        'Tanaka', 'Ueda', 'Visser', 'Weber', 'Xu', 'Young', 'Zimmer'
    ], (n // 20 % 25 + 0.5) / 25),
    'customer' || n || '@example.com',
    pick(['consumer', 'consumer', 'consumer', 'consumer', 'consumer', 'business', 'business',
        'club', NULL], chance('segment', n)),
    coalesce(first_order, getvariable('today')) - floor(chance('signup', n) * 60)::INTEGER
FROM range(1, 6001) AS numbers (n)
LEFT JOIN (SELECT customer_id, min(order_date) AS first_order FROM placed GROUP BY ALL)
    ON customer_id = n
ORDER BY n;

INSERT INTO orders
SELECT order_id, customer_id, if(gone, carrier_id, NULL), order_date, if(gone, leaves, NULL),
    CASE
        WHEN cancelled THEN 'cancelled'
        WHEN NOT gone THEN 'pending'
        WHEN leaves > getvariable('today') - 4 THEN 'shipped'
        ELSE 'delivered'
    END,
    pick(['web', 'web', 'web', 'app', 'app', 'phone'], chance('channel', order_id)),
    home,
    if(chance('gift', order_id) < 0.12, any_country(chance('abroad', order_id)), home),
    pick([0, 4.9, 4.9, 7.9, 14.9], chance('fee', order_id))
FROM (
    SELECT *, NOT cancelled AND leaves <= getvariable('today') AS gone,
        any_country(chance('home', customer_id)) AS home
    FROM placed
) ORDER BY order_id;

-- Each order has one line, and the other lines fall on orders by chance.
INSERT INTO order_lines
SELECT row_number() OVER (ORDER BY order_id, n) AS id, order_id, product_id, quantity,
    quantity * list_price AS gross, round(gross * rate, 2) AS discount, gross - discount
FROM (
    SELECT n, if(n <= 40000, n, 1 + floor(chance('order', n) * 40000)::INTEGER) AS order_id,
        1 + floor(chance('product', n) ** 1.4 * 120)::INTEGER * 37 % 120 AS product_id,
        1 + floor(chance('quantity', n) ** 4 * 4)::INTEGER AS quantity,
        pick([0, 0, 0, 0, 0.05, 0.1, 0.2, 0.3], chance('discount', n)) AS rate
    FROM range(1, 100001) AS numbers (n)
) JOIN products USING (product_id)
ORDER BY id;

INSERT INTO refunds
SELECT row_number() OVER (ORDER BY order_line_id) AS id, order_line_id, day,
    pick(['changed mind', 'wrong size', 'damaged', 'arrived late'],
        chance('reason', order_line_id) ** 1.5),
    net_revenue
FROM (
    SELECT order_line_id, net_revenue,
        ship_date + 5 + floor(chance('wait', order_line_id) * 25)::INTEGER AS day
    FROM order_lines JOIN orders USING (order_id) JOIN products USING (product_id)
    WHERE chance('refund', order_line_id) < if(category_id IN (3, 4), 0.09, 0.025)
)
WHERE day <= getvariable('today')
ORDER BY id;
