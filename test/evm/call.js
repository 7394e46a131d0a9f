// node call.js CONTRACT CALLDATA...: deploys the contract on an EVM, and prints for each file of
// hexadecimal calldata whether the call was "accepted" or "refused".
import { readFileSync } from "node:fs";
import { createEVM } from "@ethereumjs/evm";
import solc from "solc";

const [contract, ...calls] = process.argv.slice(2);
const bytes = (hex) => Uint8Array.from(Buffer.from(hex.trim().replace(/^0x/, ""), "hex"));

const compiled = JSON.parse(solc.compile(JSON.stringify({
  language: "Solidity",
  sources: { contract: { content: readFileSync(contract, "utf8") } },
  settings: { evmVersion: "cancun", outputSelection: { "*": { "*": ["evm.bytecode.object"] } } },
})));
for (const problem of compiled.errors ?? []) {
  if (problem.severity === "error") throw new Error(problem.formattedMessage);
}

const evm = await createEVM();
const gasLimit = 10_000_000n;
const deployed = await evm.runCall({ data: bytes(Object.values(compiled.contracts.contract)[0].evm.bytecode.object), gasLimit });
if (deployed.execResult.exceptionError) throw new Error(`deploying failed: ${deployed.execResult.exceptionError.error}`);
for (const call of calls) {
  const { execResult } = await evm.runCall({ to: deployed.createdAddress, data: bytes(readFileSync(call, "utf8")), gasLimit });
  // gnark's contract reverts on a wrong proof and returns nothing. snarkjs's returns a bool.
  console.log(execResult.exceptionError || execResult.returnValue.at(-1) === 0 ? "refused" : "accepted");
}
