# Writes a generated log of `visits` visits, as the files web0.log and web1.log of two servers.
# It has what a partitioned run can get wrong:
#   - a first request without a cookie, and a cookie that rotates at login;
#   - visitors who change their address, and visitors who share one;
#   - one visitor's requests in the same second on both servers, of which web1 starts first;
#   - bytes that are not UTF-8.

function pick(count) { return int(rand() * count) }

function hit(server, method, target, status,    time) {
    time = sprintf("%02d:%02d:%02d", second / 3600, second / 60 % 60, second % 60)
    printf "%s - - [10/Mar/2025:%s +0000] \"%s %s HTTP/1.1\" %d %d \"https://shop.example/\" \"%s\" \"%s\"\n",
        address, time, method, target, status, 200 + pick(9000), AGENT, cookie > (folder "/web" server ".log")
}

function move(    host) {
    host = pick(visits * 4)
    address = sprintf("10.%d.%d.%d", host / 65536, host / 256 % 256, host % 256)
}

function new_cookie() { cookie = sprintf("sessionid=%08x%08x", pick(2^31), pick(2^31)) }

function visit(    steps, page) {
    move()
    cookie = "-"
    hit(pick(2), "GET", "/", 200)
    new_cookie()
    second++
    for (steps = 2 + pick(16); steps > 0; steps--) {
        page = int(40 * rand() ^ 8)
        hit(pick(2), "GET", sprintf("/shelf-%c%c/%d?q=caf\351", 103 + page / 8, 103 + page % 8, pick(500)), 200)
        second += pick(3) * 9
        if (pick(30) == 0) {
            hit(pick(2), "POST", "/login", 302)
            new_cookie()
            second++
        } else if (pick(100) == 0) {
            move()
        }
    }
}

BEGIN {
    AGENT = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
    srand(1)
    move()
    cookie = "-"
    hit(1, "GET", "/", 200)
    for (number = 0; number < visits; number++) {
        second = 1 + int(number * 85000 / visits)
        visit()
    }
}
