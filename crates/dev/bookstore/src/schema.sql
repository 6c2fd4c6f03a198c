CREATE TABLE books (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    shelf TEXT NOT NULL,
    cents INTEGER NOT NULL,
    published TEXT NOT NULL,
    stock INTEGER NOT NULL DEFAULT 5000,
    likes INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    email TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    joined TEXT NOT NULL
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    account TEXT NOT NULL REFERENCES accounts,
    street TEXT NOT NULL,
    cents INTEGER NOT NULL,
    placed TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'placed'
);
CREATE TABLE order_lines (
    order_id INTEGER NOT NULL REFERENCES orders,
    book INTEGER NOT NULL REFERENCES books,
    quantity INTEGER NOT NULL
);
CREATE TABLE uploads (
    id TEXT PRIMARY KEY,
    account TEXT NOT NULL REFERENCES accounts,
    caption TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE TABLE lists (
    slug TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES accounts
);
CREATE TABLE suggestions (
    list TEXT NOT NULL REFERENCES lists,
    book INTEGER NOT NULL REFERENCES books,
    account TEXT NOT NULL REFERENCES accounts,
    remark TEXT NOT NULL
);

INSERT INTO books (title, shelf, cents, published) VALUES
    ('The Salt Road', 'travel', 1250, '2014-05-06'),
    ('Islands Without Ferries', 'travel', 1899, '2018-09-21'),
    ('A Winter on the Night Train', 'travel', 1425, '2021-11-02'),
    ('The Clockmaker''s Garden', 'fiction', 999, '2009-03-17'),
    ('Nine Letters to the Lighthouse', 'fiction', 1175, '2016-07-29'),
    ('Café of the Last Road', 'fiction', 1340, '2022-02-14'),
    ('Lattices & Orders', 'science', 4200, '2003-10-08'),
    ('What the Moss Knows', 'science', 2150, '2019-04-23'),
    ('Winter Stars', 'science', 2675, '2012-12-04'),
    ('Bread for Slow Mornings', 'cooking', 2300, '2017-01-19'),
    ('One Pot, One Garden', 'cooking', 1650, '2020-06-11'),
    ('Salt, Smoke and Patience', 'cooking', 2995, '2015-08-27');

INSERT INTO orders (id, account, street, cents, placed, status) VALUES
    (4097, 'ada', '1 Elm Row', 4595, '2023-04-12 09:30', 'delivered'),
    (4098, 'ben', '8 Mill Lane', 1394, '2023-08-03 17:05', 'delivered'),
    (4099, 'cleo', '23 Quay Side', 2695, '2024-02-20 12:48', 'delivered');
INSERT INTO order_lines VALUES (4097, 7, 1), (4098, 4, 1), (4099, 10, 1);
