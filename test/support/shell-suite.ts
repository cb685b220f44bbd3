/** A project whose tests are shell scripts, and whose runner prints TAP. It starts in milliseconds. */
export const SHELL_SUITE = {
  value: '3\n',
  'tests/three.sh': 'grep -q 3 value\n',
  'tests/exists.sh': 'test -f value\n',
  'runner.sh': `echo 'TAP version 13'; n=0; code=0
for t in tests/*.sh; do
  test -e "off/$t" && continue
  n=$((n + 1)); if sh "$t"; then echo "ok $n - $t"; else echo "not ok $n - $t"; code=1; fi
done
echo "1..$n"; exit $code
`,
};

export const SHELL_CHECKS = { test: 'echo run >> $OUTSIDE/runs; sh runner.sh' };
