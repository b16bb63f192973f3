// Calls to the admin API. The token lasts as long as the tab, and is never a cookie.

const TOKEN = 'flywheel-admin-token';

export const setToken = (token) => sessionStorage.setItem(TOKEN, token);
export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

/** GETs, or POSTs a body. It rejects with an Error that has the server's message and status. */
export async function call(path, body) {
  const token = sessionStorage.getItem(TOKEN);
  const response = await fetch(`api/${path}`, {
    method: body ? 'POST' : 'GET',
    body: body && JSON.stringify(body),
    headers: {
      ...(body && {'Content-Type': 'application/json'}),
      ...(token && {Authorization: `Bearer ${token}`}),
    },
    signal: AbortSignal.timeout(10_000),
  }).catch(() => Promise.reject(Object.assign(new Error('The server does not answer.'), {status: 0})));
  const json = await response.json();
  if (!response.ok) throw Object.assign(new Error(json.error), {status: response.status});
  return json;
}
