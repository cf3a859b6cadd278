// Verifies DSSE envelopes with Sigstore's library. Reads {keys, envelopes}, and prints whether each holds.
const { createPublicKey } = require("node:crypto");
const { readFileSync } = require("node:fs");
const { Verifier, toSignedEntity } = require("@sigstore/verify");
const { bundleFromJSON } = require("@sigstore/bundle");

const { keys, envelopes } = JSON.parse(readFileSync(0));
const publicKey = (id) => ({ publicKey: createPublicKey(keys[id]), validFor: () => true });
const trust = { publicKey, tlogs: [], ctlogs: [], certificateAuthorities: [], timestampAuthorities: [] };
const verifier = new Verifier(trust, { tlogThreshold: 0, timestampThreshold: 0 });

function holds(dsseEnvelope) {
  const mediaType = "application/vnd.dev.sigstore.bundle.v0.3+json";
  const verificationMaterial = { publicKey: { hint: dsseEnvelope.signatures[0].keyid } };
  try {
    verifier.verify(toSignedEntity(bundleFromJSON({ mediaType, verificationMaterial, dsseEnvelope })));
    return true;
  } catch (error) {
    console.error(error.message);
    return false;
  }
}

console.log(JSON.stringify(envelopes.map(holds)));
