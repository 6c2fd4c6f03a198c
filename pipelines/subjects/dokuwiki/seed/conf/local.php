<?php
$conf['title'] = 'Allotment notes';
$conf['savedir'] = '../state/data';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['autopasswd'] = 0;
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
