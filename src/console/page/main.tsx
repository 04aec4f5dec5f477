import { render } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { Client } from './client.ts';
import { Dashboard } from './dashboard.tsx';

const TOKEN_KEY = 'token';

/** Not a cookie: a browser sends those to every port of the host, so to any local server. */
function takeToken(): string | null {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given) {
    sessionStorage.setItem(TOKEN_KEY, given);
    history.replaceState(null, '', '/');
  }
  return sessionStorage.getItem(TOKEN_KEY);
}

function App() {
  const [token, setToken] = useState(takeToken);
  const [refused, setRefused] = useState(false);

  useEffect(() => addEventListener('hashchange', () => setToken(takeToken())), []);

  function lock(): void {
    sessionStorage.removeItem(TOKEN_KEY);
    setToken(null);
    setRefused(true);
  }
  const client = useMemo(() => (token ? new Client(token, lock) : undefined), [token]);
  return client ? <Dashboard key={token} client={client} /> : <Locked refused={refused} />;
}

function Locked({ refused }: { refused: boolean }) {
  const [typed, setTyped] = useState('');

  function open(event: Event): void {
    event.preventDefault();
    sessionStorage.setItem(TOKEN_KEY, typed.trim().replace(/^.*#token=/, ''));
    location.reload();
  }
  return (
    <main class="locked">
      <form class="card" onSubmit={open}>
        <img src="/icon.svg" alt="" width={44} height={44} />
        <h1>The console is locked</h1>
        <p class="quiet">
          Open the address that <code>glovebox console</code> printed, or enter an operator token.
        </p>
        {refused && (
          <p class="problem" role="alert">
            That token does not open the console. Each start makes a new one.
          </p>
        )}
        <label>
          Token
          <input
            type="password"
            required
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        <button class="primary">Unlock</button>
      </form>
    </main>
  );
}

render(<App />, document.body);
