-- A line for each thing that visitors wrote. A later write adds a line, and changes none.
WITH RECURSIVE
new_orders (line, status) AS (
    SELECT account || ' | ' || group_concat(quantity || ' x ' || title, ' + ' ORDER BY book)
           || ' | ' || street, status
    FROM orders JOIN order_lines ON order_id = orders.id JOIN books ON books.id = book
    WHERE status != 'delivered' GROUP BY orders.id
),
each_like (title, remaining) AS (
    SELECT title, likes FROM books WHERE likes
    UNION ALL SELECT title, remaining - 1 FROM each_like WHERE remaining > 1
)
SELECT 'account ' || name FROM accounts WHERE name NOT IN ('ada', 'ben', 'cleo', 'grace')
UNION ALL SELECT 'order ' || line FROM new_orders
UNION ALL SELECT 'cancellation ' || line FROM new_orders WHERE status = 'cancelled'
UNION ALL SELECT 'like ' || title FROM each_like
UNION ALL SELECT 'upload ' || account || ' | ' || caption || ' | ' || length(content) || ' bytes'
    FROM uploads
UNION ALL SELECT 'list ' || account || ' | ' || title FROM lists
UNION ALL SELECT 'suggestion ' || suggestions.account || ' | ' || lists.title || ' | '
                 || books.title || ' | ' || remark
    FROM suggestions JOIN lists ON slug = list JOIN books ON books.id = book
ORDER BY 1
