import { useEffect, useState } from 'preact/hooks';
import { accepted, type Parsed, type Problem, refused } from '../../base/problem.ts';
import type { Action, Patch, Snapshot, TaskCard } from '../protocol.ts';

const TOKEN = new URLSearchParams(location.search).get('token') ?? '';
const HIDDEN_MS = 30_000;
const UNREACHABLE: Problem = {
  severity: 'error',
  message: 'The dashboard cannot be reached.',
  remedy: 'Start it again with `taskbus ui`.',
};

function addressOf(route: string, query: Record<string, string> = {}): string {
  return `/${route}?${new URLSearchParams({ ...query, token: TOKEN })}`;
}

async function call<T>(address: string, init?: RequestInit): Promise<Parsed<T>> {
  try {
    const response = await fetch(address, init);
    const body = await response.json();
    return response.ok ? accepted(body) : refused(...body.problems);
  } catch {
    return refused(UNREACHABLE);
  }
}

export function send(action: Action): Promise<Parsed<{ message: string }>> {
  return call(addressOf('action'), {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(action),
  });
}

/** Fetches again whenever `version` changes, one at a time, and shows the last reply meanwhile. */
export function useFetched<T>(
  route: string,
  query: Record<string, string> | undefined,
  version: unknown = '',
): Parsed<T> | undefined {
  const address = query && addressOf(route, query);
  const [fetched, setFetched] = useState<{ address: string; version: unknown; reply: Parsed<T> }>();
  const [isBusy, setBusy] = useState(false);
  useEffect(() => {
    if (isBusy || address === undefined || (fetched?.address === address && fetched.version === version)) return;
    setBusy(true);
    void call<T>(address).then((reply) => {
      setFetched({ address, version, reply });
      setBusy(false);
    });
  });
  return fetched?.address === address ? fetched?.reply : undefined;
}

/**
 * A browser allows only six streams to one server, so a hidden tab reconnects only now and then to update its title.
 */
export function useSnapshot(): { snapshot?: Snapshot; isConnected: boolean } {
  const [snapshot, setSnapshot] = useState<Snapshot>();
  const [isConnected, setConnected] = useState(true);
  useEffect(() => {
    let source: EventSource | undefined;
    const connect = (): void => {
      source?.close();
      source = new EventSource(addressOf('events'));
      source.onerror = () => setConnected(false);
      source.onmessage = ({ data }) => {
        setSnapshot((before) => patched(before, JSON.parse(data)));
        setConnected(true);
        if (document.hidden) source?.close();
      };
    };
    connect();
    document.addEventListener('visibilitychange', connect);
    setInterval(() => document.hidden && connect(), HIDDEN_MS);
  }, []);
  return { snapshot, isConnected };
}

function patched(before: Snapshot | undefined, { order, tasks: changed, ...rest }: Patch): Snapshot {
  let tasks = before?.tasks ?? [];
  if (order || changed) {
    const byId = new Map<string, TaskCard>([...tasks, ...(changed ?? [])].map((task) => [task.taskId, task]));
    tasks = order ? order.flatMap((id) => byId.get(id) ?? []) : [...byId.values()];
  }
  // The first patch of a stream holds every part.
  return { ...before, ...rest, tasks } as Snapshot;
}
