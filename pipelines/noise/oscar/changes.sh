# shellcheck shell=bash

sql() {
    python3 -c 'import sqlite3, sys; sqlite3.connect("state/shop.db").executescript(sys.argv[1])' "$1"
}

plant_all() {
    local templates=app/oscar/templates/oscar
    plant price '14.26' sql "UPDATE partner_stockrecord SET price = 14.26 WHERE price = 14.25"
    plant paid-price '49.00' sql "UPDATE partner_stockrecord SET price = 49 WHERE price = 48"
    plant stock '4321' sql "UPDATE partner_stockrecord SET num_in_stock = 4321 WHERE price = 9.4"
    plant title 'Winter Stairs' sql "UPDATE catalogue_product SET title = 'Winter Stairs' WHERE title = 'Winter Stars'"
    plant stored-date 'March 6, 2024' sql "UPDATE auth_user SET date_joined = '2024-03-06 09:30:00'"
    plant order-number '200001' substitute app/oscar/apps/order/utils.py 's/100000 + basket.id/200000 + basket.id/'
    plant button 'Add to bag' substitute $templates/catalogue/partials/add_to_basket_form.html 's/"Add to basket"/"Add to bag"/'
}
