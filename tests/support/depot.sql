CREATE TABLE address (id INTEGER PRIMARY KEY, city TEXT NOT NULL);
CREATE TABLE parcel (
    id INTEGER PRIMARY KEY, weight INTEGER NOT NULL,
    billing_address_id INTEGER NOT NULL REFERENCES address (id),
    shipping_address_id INTEGER NOT NULL REFERENCES address (id)
);
CREATE TABLE scan (id INTEGER PRIMARY KEY, parcel_id INTEGER NOT NULL REFERENCES parcel (id));
INSERT INTO address VALUES (1, 'Rome'), (2, 'Oslo');
INSERT INTO parcel VALUES (1, 5, 1, 2), (2, 30, 1, 1), (3, 40, 2, 2);
INSERT INTO scan VALUES (1, 1), (2, 1), (3, 2), (4, 3);
CREATE VIEW bulky AS SELECT id, weight FROM parcel WHERE weight > 10;
CREATE VIEW freight AS SELECT id, weight FROM bulky;
