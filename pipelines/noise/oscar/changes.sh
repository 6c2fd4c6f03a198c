# shellcheck shell=bash

sql() {
    python3 -c 'import sqlite3, sys; sqlite3.connect("state/shop.db").executescript(sys.argv[1])' "$1"
}

plant_all() {
    local templates=app/oscar/templates/oscar
    plant price '£14.26' sql "UPDATE partner_stockrecord SET price = 14.26 WHERE price = 14.25"
    plant paid-price '£9.45' sql "UPDATE partner_stockrecord SET price = 9.45 WHERE price = 9.4"
    plant stock '(4321' sql "UPDATE partner_stockrecord SET num_in_stock = 4321 WHERE price = 26.75"
    plant title 'Winter Stairs' sql "UPDATE catalogue_product SET title = 'Winter Stairs' WHERE title = 'Winter Stars'"
    plant stored-date 'March 6, 2024' sql "UPDATE auth_user SET date_joined = '2024-03-06 09:30:00'"
    plant order-number 'orders/10077' sql "INSERT INTO sqlite_sequence SELECT 'basket_basket', 770 WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'basket_basket');
        UPDATE sqlite_sequence SET seq = 770 WHERE name = 'basket_basket'"
    plant button 'Add to bag' substitute $templates/catalogue/partials/add_to_basket_form.html 's/"Add to basket"/"Add to bag"/'
}
