specVersion: "0.1"
retry: {attempts_per_check: 2, fix_rounds_per_item: 1}
items: [{id: shots, kind: evidence, media: [image], approval: human, recheck: false}]
rules: [{id: small, summary: Keep it small., probe: more.yaml, exec: [sh], onFail: approve}]
