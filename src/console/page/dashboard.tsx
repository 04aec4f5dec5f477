import { useEffect, useState } from 'preact/hooks';
import { Asks } from './asks.tsx';
import type { Client } from './client.ts';
import { LiveView } from './live-view.tsx';
import { Problem } from './parts.tsx';
import { Sessions } from './sessions.tsx';
import { RefusedHosts, SavedGrants } from './sites.tsx';
import { Timeline } from './timeline.tsx';
import { useUpdates } from './use-updates.ts';

const LINK_WORDS = { connecting: 'Connecting', live: 'Watching', lost: 'Disconnected' };

export function Dashboard({ client }: { client: Client }) {
  const { link, asks, sessions, grants, entries, problem } = useUpdates(client);
  const [viewedName, view] = useState<string>();
  const viewed = sessions.find(({ session }) => session === viewedName);
  const waiting = asks.filter(({ status }) => status === 'pending').length;

  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) Glovebox` : 'Glovebox';
  }, [waiting]);

  return (
    <>
      <header class="bar">
        <div>
          <img src="/icon.svg" alt="" width={28} height={28} />
          <h1>
            Glovebox <span>Console</span>
          </h1>
          <p class={`state ${link}`} role="status">
            {LINK_WORDS[link]}
            {waiting > 0 && <span class="unseen">, {waiting} waiting for you</span>}
          </p>
        </div>
      </header>
      <div class="notices">
        <Problem
          text={link === 'lost' ? 'The console has stopped. This page keeps trying.' : problem}
        />
      </div>
      {link !== 'connecting' && (
        <main class="dashboard" inert={link === 'lost'}>
          <Asks client={client} asks={asks} onView={view} />
          <div class="side">
            <Sessions client={client} sessions={sessions} onView={view} />
            <RefusedHosts client={client} sessions={sessions} />
            <SavedGrants client={client} grants={grants} />
          </div>
          <Timeline entries={entries} />
        </main>
      )}
      {viewed && (
        <LiveView
          key={viewed.session}
          client={client}
          session={viewed}
          waiting={waiting}
          onClose={() => view(undefined)}
        />
      )}
    </>
  );
}
