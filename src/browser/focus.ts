import type { Protocol } from 'devtools-protocol';
import { contains, type Page, type PageNode } from '../model/page.ts';
import type { Operation } from './operation.ts';
import { gone, type Cdp } from './pipe.ts';
import type { Tab } from './tab.ts';

/** Runs `use` with the node ids that some DOM calls need, which last only that long. */
export async function withNodeIds<T>(
  op: Operation,
  cdp: Cdp,
  backendNodeIds: number[],
  use: (nodeIds: number[]) => Promise<T>,
): Promise<T> {
  try {
    const [, { nodeIds }] = await Promise.all([
      op.send(cdp, 'DOM.getDocument', { depth: 0 }),
      op.send(cdp, 'DOM.pushNodesByBackendIdsToFrontend', { backendNodeIds }),
    ]);
    return await use(nodeIds);
  } finally {
    cdp.post('DOM.disable');
  }
}

/** Whether a node, or something in it, has the focus. */
export async function hasFocus(
  op: Operation,
  tab: Tab,
  page: Page,
  node: PageNode,
): Promise<boolean> {
  const cdp = tab.cdpOf(node);
  const { root } = node.frame;
  const isDirect = await withNodeIds(op, cdp, [root.id, node.id], async ([rootId, ownId]) => {
    const { nodeId } = await op.send(cdp, 'DOM.querySelector', {
      nodeId: rootId!,
      selector: ':focus',
    });
    return nodeId !== 0 && nodeId === ownId;
  }).catch(gone);
  return isDirect || contains(node, await focusedIn(op, tab, page, root));
}

/** The element that has the focus in one document, looking into shadow roots. */
async function focusedIn(
  op: Operation,
  tab: Tab,
  page: Page,
  root: PageNode,
): Promise<PageNode | undefined> {
  const cdp = tab.cdpOf(root);
  let found: number | undefined;
  for (let scope: number | undefined = root.id; scope !== undefined;) {
    const described: Protocol.DOM.DescribeNodeResponse | undefined = await withNodeIds(
      op,
      cdp,
      [scope],
      async ([scopeId]) => {
        const { nodeId } = await op.send(cdp, 'DOM.querySelector', {
          nodeId: scopeId!,
          selector: ':focus',
        });
        return nodeId ? op.send(cdp, 'DOM.describeNode', { nodeId }) : undefined;
      },
    ).catch(gone);
    found = described?.node.backendNodeId ?? found;
    scope = described?.node.shadowRoots?.find(
      ({ shadowRootType }) => shadowRootType !== 'user-agent',
    )?.backendNodeId;
  }
  return page.nodes.find(({ id, frame }) => id === found && frame === root.frame);
}

/** The element that keys would go to, in whichever frame. */
export async function focused(op: Operation, tab: Tab, page: Page): Promise<PageNode | undefined> {
  const roots = page.nodes.filter((node) => node === node.frame.root && node.layout?.height);
  for (const root of roots.slice(0, 20)) {
    const node = await focusedIn(op, tab, page, root);
    if (node && !node.content) return node;
  }
  return undefined;
}
