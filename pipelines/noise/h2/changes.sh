# shellcheck shell=bash

sql() {
    java -cp app/h2.jar org.h2.tools.Shell -url jdbc:h2:./state/library -user sa \
        -password "$(subject secrets | sed -n 's/^password=//p')" -sql "$1" > /dev/null
}

plant_all() {
    plant price '>18.98' sql "UPDATE books SET price = 18.98 WHERE id = 2"
    plant title 'Winter Stairs' sql "UPDATE books SET title = 'Winter Stairs' WHERE id = 4"
    plant stored-date '2024-04-03' sql "UPDATE loans SET due = '2024-04-03' WHERE book = 1"
    plant new-date '1980-01-01' sql "UPDATE authors SET born = '1980-01-01' WHERE id = 3"
    plant count-beside-time 'Update count: 3' sql "UPDATE books SET author = 2 WHERE id = 5"
    plant row 'Author D' sql "INSERT INTO authors VALUES (4, 'Author D', NULL)"
    plant index-in-script 'BY_TITLE' sql "CREATE INDEX by_title ON books (title)"
}
