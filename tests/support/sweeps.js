/** Waits for a whole sweep that begins after this call. */
export async function sweptAgain({ router }) {
  const sweeps = () => router.logged({ event: 'swept' }).length;
  await router.caughtUp();
  const before = sweeps();
  await router.waitFor(() => sweeps() >= before + 2, 'two sweeps');
}
