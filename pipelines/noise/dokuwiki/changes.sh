# shellcheck shell=bash

plant_all() {
    local pages=state/data/pages
    plant word 'Sowing' substitute $pages/garden/beans.txt 's/Sow /Sowing /'
    plant month 'July' substitute $pages/garden/beans.txt 's/June/July/'
    plant link 'garden:beens' substitute $pages/start.txt 's/garden:beans/garden:beens/'
    plant markup '<em>a metre' substitute $pages/garden/beans.txt 's#\*\*#//#g'
    plant stored-date '2024/03/06' touch -d 2024-03-06T09:30:00Z $pages/garden/beans.txt
    plant stored-minute '09:31' touch -d 2024-03-05T09:31:00Z $pages/garden/beans.txt
    plant label-beside-date 'Last changed' substitute app/inc/lang/en/lang.php 's/Last modified/Last changed/'
    plant name-beside-date 'Alicia' substitute state/conf/users.auth.php 's/:Alice:/:Alicia:/'
    plant date-format '05.03.2024' substitute state/conf/local.php "\$a \$conf['dformat'] = '%d.%m.%Y %H:%M';"
}

# DokuWiki shows the times of files. Those written tomorrow must bear tomorrow's, so faketime
# shifts them all, and those that exist already are set back to make up for it.
prepare_for_tomorrow() {
    find "$INSTANCE"/{app,state} -exec touch -h -d 2024-03-04T09:30:00Z {} +
}
