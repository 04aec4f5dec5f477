/**
 * Makes a function that finds a control's ref in a snapshot. `around` takes the pattern for the
 * control's role and name, and gives the pattern that captures its ref.
 */
export const refFinder = (around) => (snapshot, role, name) => {
  // Some tools keep the space that ends a label.
  const ref = new RegExp(around(`${role} "${name} ?"`)).exec(snapshot)?.[1];
  if (!ref) throw new Error(`No ${role} "${name}" in the snapshot: ${snapshot}`);
  return ref;
};
