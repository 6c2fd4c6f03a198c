// k6 doing what suite-replay does in the `replay` benchmark. Each iteration has its own cookies.
import exec from 'k6/execution';
import http from 'k6/http';

const { TARGET, SESSIONS, REQUESTS, JOBS, TOKENS } = __ENV;
const requests = Number(REQUESTS);
const TOKEN = /name="seal" value="([^"]*)"/;

export const options = {
  maxRedirects: 0,
  scenarios: {
    suite: { executor: 'shared-iterations', vus: Number(JOBS), iterations: Number(SESSIONS) },
  },
};

export default function () {
  let query = `s=${exec.scenario.iterationInTest}`;
  for (let page = 0; page < requests; page += 1) {
    // One tag for all URLs, or k6 would keep a time series for each.
    const response = http.get(`${TARGET}/p${page}?${query}`, { tags: { name: 'page' } });
    if (TOKENS === 'yes') {
      query = `seal=${TOKEN.exec(response.body)[1]}`;
    }
  }
}
