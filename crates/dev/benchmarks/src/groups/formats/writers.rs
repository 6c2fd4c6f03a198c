//! A generated request as each server would log it, with all the fields of its default format.

use std::io::{Result, Write};

use crate::Hit;

pub struct Format {
    pub name: &'static str,
    pub title: &'static str,
    pub head: &'static str,
    pub is_json: bool,
    pub write: fn(&Hit, &mut dyn Write) -> Result<()>,
}

const fn text(
    name: &'static str,
    title: &'static str,
    write: fn(&Hit, &mut dyn Write) -> Result<()>,
) -> Format {
    Format {
        name,
        title,
        head: "",
        is_json: false,
        write,
    }
}

const fn json(
    name: &'static str,
    title: &'static str,
    write: fn(&Hit, &mut dyn Write) -> Result<()>,
) -> Format {
    Format {
        is_json: true,
        ..text(name, title, write)
    }
}

pub const COMBINED: Format = text("combined", "combined", |hit, out| {
    writeln!(out, "{}", combined(hit))
});

pub const OTHERS: [Format; 14] = [
    text("vhost", "combined with a virtual host", |hit, out| {
        writeln!(out, "shop.example:443 {}", combined(hit))
    }),
    text("ingress", "ingress-nginx", ingress),
    text("syslog", "combined in syslog", syslog),
    text("kubernetes", "combined in Kubernetes", |hit, out| {
        writeln!(out, "{} stdout F {}", nanoseconds(hit), combined(hit))
    }),
    json("docker", "combined in Docker's JSON", docker),
    text("layout", "a layout from --log-format", layout),
    Format {
        head: IIS_HEAD,
        ..text("iis", "IIS", iis)
    },
    Format {
        head: CLOUDFRONT_HEAD,
        ..text("cloudfront", "CloudFront", cloudfront)
    },
    text("alb", "AWS ALB", alb),
    text("haproxy", "HAProxy in syslog", haproxy),
    text("envoy", "Envoy", envoy),
    json("nginx", "nginx JSON", nginx),
    json("traefik", "Traefik JSON", traefik),
    json("caddy", "Caddy JSON, with a browser's headers", caddy),
];

pub const NGINX_LAYOUT: &str = r#"$time_iso8601|$remote_addr|$host|$status|$request_time|"$request"|"$http_referer"|"$http_user_agent""#;

const IIS_HEAD: &str = "#Software: Microsoft Internet Information Services 10.0\r\n\
    #Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) cs(Referer) \
    sc-status sc-substatus sc-win32-status time-taken\r\n";

const CLOUDFRONT_HEAD: &str = "#Version: 1.0\n\
    #Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) \
    cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken \
    x-forwarded-for ssl-protocol ssl-cipher x-edge-response-result-type cs-protocol-version fle-status \
    fle-encrypted-fields c-port time-to-first-byte x-edge-detailed-result-type sc-content-type sc-content-len \
    sc-range-start sc-range-end\n";

/// A number that differs from request to request, for ports, ids and fractions of a second.
fn noise(hit: &Hit) -> u64 {
    (u64::from(hit.bytes) << 32 | u64::from(hit.client.to_bits()))
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        >> 8
}

fn port(hit: &Hit) -> u64 {
    32_768 + noise(hit) % 28_000
}

fn nanoseconds(hit: &Hit) -> String {
    format!(
        "{}.{:09}Z",
        hit.time.strftime("%FT%T"),
        noise(hit) % 1_000_000_000
    )
}

fn combined(
    &Hit {
        client,
        time,
        method,
        target,
        status,
        bytes,
        referer,
        agent,
    }: &Hit,
) -> String {
    let time = time.strftime("%d/%b/%Y:%T +0000");
    format!(
        r#"{client} - - [{time}] "{method} {target} HTTP/1.1" {status} {bytes} "https://shop.example{referer}" "{agent}""#
    )
}

fn ingress(hit: &Hit, out: &mut dyn Write) -> Result<()> {
    let (line, Hit { status, bytes, .. }) = (combined(hit), hit);
    writeln!(
        out,
        "{line} 612 0.012 [shop-web-80] [] 10.244.1.7:8080 {bytes} 0.012 {status} {:032x}",
        noise(hit)
    )
}

fn syslog(hit: &Hit, out: &mut dyn Write) -> Result<()> {
    writeln!(
        out,
        "{} web1 nginx[812]: {}",
        hit.time.strftime("%b %e %T"),
        combined(hit)
    )
}

fn docker(hit: &Hit, out: &mut dyn Write) -> Result<()> {
    let line = combined(hit).replace('"', "\\\"").replace('&', "\\u0026");
    writeln!(
        out,
        r#"{{"log":"{line}\n","stream":"stdout","time":"{}"}}"#,
        nanoseconds(hit)
    )
}

fn layout(
    &Hit {
        client,
        time,
        method,
        target,
        status,
        referer,
        agent,
        ..
    }: &Hit,
    out: &mut dyn Write,
) -> Result<()> {
    let time = time.strftime("%FT%T+00:00");
    writeln!(
        out,
        r#"{time}|{client}|shop.example|{status}|0.012|"{method} {target} HTTP/1.1"|"https://shop.example{referer}"|"{agent}""#
    )
}

fn iis(
    &Hit {
        client,
        time,
        method,
        target,
        status,
        referer,
        agent,
        ..
    }: &Hit,
    out: &mut dyn Write,
) -> Result<()> {
    let (time, agent) = (time.strftime("%F %T"), agent.replace(' ', "+"));
    let (path, query) = target.split_once('?').unwrap_or((target, "-"));
    write!(
        out,
        "{time} 10.0.0.4 {method} {path} {query} 443 - {client} {agent} https://shop.example{referer} {status} 0 0 12\r\n"
    )
}

fn cloudfront(hit: &Hit, out: &mut dyn Write) -> Result<()> {
    let &Hit {
        client,
        time,
        method,
        target,
        status,
        bytes,
        referer,
        agent,
    } = hit;
    let (time, agent, id, port) = (
        time.strftime("%F %T"),
        agent.replace(' ', "%20"),
        noise(hit),
        port(hit),
    );
    let (path, query) = target.split_once('?').unwrap_or((target, "-"));
    let line = format!(
        "{time} FRA56-P1 {bytes} {client} {method} d111111abcdef8.cloudfront.net {path} {status} https://shop.example{referer} \
         {agent} {query} - Miss {id:054x}== shop.example https 312 0.012 - TLSv1.3 TLS_AES_128_GCM_SHA256 Miss HTTP/2.0 - - \
         {port} 0.012 Miss text/html {bytes} - -"
    );
    writeln!(out, "{}", line.replace(' ', "\t"))
}

fn alb(hit: &Hit, out: &mut dyn Write) -> Result<()> {
    let &Hit {
        client,
        method,
        target,
        status,
        bytes,
        agent,
        ..
    } = hit;
    let (time, id, port) = (&nanoseconds(hit)[..26], noise(hit), port(hit));
    writeln!(
        out,
        "h2 {time}Z app/shop/50dc6c495c0c9188 {client}:{port} 10.0.0.5:80 0.000 0.012 0.000 {status} {status} 312 {bytes} \
         \"{method} https://shop.example:443{target} HTTP/2.0\" \"{agent}\" TLS_AES_128_GCM_SHA256 TLSv1.3 \
         arn:aws:elasticloadbalancing:eu-west-1:123456789012:targetgroup/shop/73e2d6bc24d8a067 \"Root=1-67ceb820-{id:024x}\" \
         \"shop.example\" \"session-reused\" 0 {time}Z \"forward\" \"-\" \"-\" \"10.0.0.5:80\" \"{status}\" \"-\" \"-\" TID_{id:032x}"
    )
}

fn haproxy(hit: &Hit, out: &mut dyn Write) -> Result<()> {
    let &Hit {
        client,
        time,
        method,
        target,
        status,
        bytes,
        agent,
        ..
    } = hit;
    let (logged, time, part, port) = (
        time.strftime("%b %e %T"),
        time.strftime("%d/%b/%Y:%T"),
        noise(hit) % 1000,
        port(hit),
    );
    writeln!(
        out,
        "{logged} lb1 haproxy[812]: {client}:{port} [{time}.{part:03}] www~ shop/web1 0/0/1/11/12 {status} {bytes} - - ---- \
         14/14/2/1/0 0/0 {{shop.example|{agent}}} \"{method} {target} HTTP/1.1\""
    )
}

fn envoy(hit: &Hit, out: &mut dyn Write) -> Result<()> {
    let &Hit {
        client,
        method,
        target,
        status,
        bytes,
        agent,
        ..
    } = hit;
    let (time, id) = (&nanoseconds(hit)[..23], noise(hit));
    writeln!(
        out,
        r#"[{time}Z] "{method} {target} HTTP/2" {status} - 0 {bytes} 12 11 "{client}" "{agent}" "{id:036x}" "shop.example" "10.0.0.5:80""#
    )
}

fn nginx(
    &Hit {
        client,
        time,
        method,
        target,
        status,
        bytes,
        referer,
        agent,
    }: &Hit,
    out: &mut dyn Write,
) -> Result<()> {
    let time = time.strftime("%FT%T+00:00");
    write!(
        out,
        r#"{{"time_iso8601":"{time}","remote_addr":"{client}","remote_user":"","host":"shop.example","#
    )?;
    write!(
        out,
        r#""request_method":"{method}","request_uri":"{target}","status":{status},"body_bytes_sent":{bytes},"#
    )?;
    writeln!(
        out,
        r#""request_time":0.012,"http_referer":"https://shop.example{referer}","http_user_agent":"{agent}"}}"#
    )
}

fn traefik(hit: &Hit, out: &mut dyn Write) -> Result<()> {
    let &Hit {
        client,
        time,
        method,
        status,
        bytes,
        ..
    } = hit;
    let (start, port, took, path) = (
        nanoseconds(hit),
        port(hit),
        noise(hit) % 90_000_000,
        hit.target.replace('&', "\\u0026"),
    );
    write!(
        out,
        r#"{{"ClientAddr":"{client}:{port}","ClientHost":"{client}","ClientPort":"{port}","ClientUsername":"-","#
    )?;
    write!(
        out,
        r#""DownstreamContentSize":{bytes},"DownstreamStatus":{status},"Duration":{took},"OriginContentSize":{bytes},"#
    )?;
    write!(
        out,
        r#""OriginDuration":{took},"OriginStatus":{status},"Overhead":{port},"RequestAddr":"shop.example","#
    )?;
    write!(
        out,
        r#""RequestContentSize":0,"RequestCount":{took},"RequestHost":"shop.example","RequestMethod":"{method}","#
    )?;
    write!(
        out,
        r#""RequestPath":"{path}","RequestPort":"-","RequestProtocol":"HTTP/2.0","RequestScheme":"https","#
    )?;
    write!(
        out,
        r#""RetryAttempts":0,"RouterName":"shop@docker","ServiceAddr":"10.0.0.5:80","ServiceName":"shop@docker","#
    )?;
    write!(
        out,
        r#""ServiceURL":"http://10.0.0.5:80","StartLocal":"{start}","StartUTC":"{start}","#
    )?;
    writeln!(
        out,
        r#""entryPointName":"websecure","level":"info","msg":"","time":"{time}"}}"#
    )
}

fn caddy(hit: &Hit, out: &mut dyn Write) -> Result<()> {
    let &Hit {
        client,
        time,
        method,
        target,
        status,
        bytes,
        referer,
        agent,
    } = hit;
    let (second, part, port) = (time.as_second(), noise(hit) % 10_000_000, port(hit));
    let mut headers = [
        format!(r#""User-Agent":["{agent}"]"#),
        format!(r#""Referer":["https://shop.example{referer}"]"#),
        r#""Accept":["text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"]"#
            .to_owned(),
        r#""Accept-Language":["en-US,en;q=0.5"]"#.to_owned(),
        r#""Accept-Encoding":["gzip, deflate, br, zstd"]"#.to_owned(),
        r#""Cookie":["REDACTED"]"#.to_owned(),
        r#""Sec-Fetch-Mode":["navigate"]"#.to_owned(),
        r#""Sec-Fetch-Site":["same-origin"]"#.to_owned(),
    ];
    // Go walks a small map from a random place.
    headers.rotate_left(noise(hit) as usize % 8);
    write!(
        out,
        r#"{{"level":"info","ts":{second}.{part:07},"logger":"http.log.access.log0","msg":"handled request","#
    )?;
    write!(
        out,
        r#""request":{{"remote_ip":"{client}","remote_port":"{port}","client_ip":"{client}","proto":"HTTP/2.0","#
    )?;
    write!(
        out,
        r#""method":"{method}","host":"shop.example","uri":"{target}","headers":{{{}}},"#,
        headers.join(",")
    )?;
    write!(
        out,
        r#""tls":{{"resumed":false,"version":772,"cipher_suite":4865,"proto":"h2","server_name":"shop.example"}}}},"#
    )?;
    write!(
        out,
        r#""bytes_read":0,"user_id":"","duration":0.0{part:07},"size":{bytes},"status":{status},"#
    )?;
    writeln!(
        out,
        r#""resp_headers":{{"Server":["Caddy"],"Content-Type":["text/html; charset=utf-8"]}}}}"#
    )
}
