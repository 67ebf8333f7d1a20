/** Waits for a whole sweep that begins after this call. */
export async function sweptAgain({ router }) {
  const sweeps = () => router.logged({ event: 'swept' }).length;
  await router.caughtUp();
  const before = sweeps();
  await router.waitFor(() => sweeps() >= before + 2, 'two sweeps');
}

/** A start begins with a sweep. */
export async function sweepOnce({ router }) {
  await router.stop();
  const before = router.logged({ event: 'swept' }).length;
  await router.start();
  await router.waitFor(() => router.logged({ event: 'swept' }).length > before);
  await router.caughtUp();
}
