// Runs the WebAssembly tests. Each function that the module exports is a check, which passes unless it traps.
// Each check gets a fresh instance. The second argument names the kernel that the module should contain.
//
//   node run.mjs checks.wasm portable|simd128

import { readFileSync } from "node:fs";

const [path, kernel] = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(path));

// Detect which kernel was built from the function names in the module's "name" section.
const names = Buffer.from(WebAssembly.Module.customSections(module, "name")[0]);
const built = names.includes("simd128") ? "simd128" : "portable";
if (built !== kernel) throw new Error(`expected the ${kernel} kernel, but found ${built}`);

const checks = WebAssembly.Module.exports(module).filter(({ kind }) => kind === "function");
if (checks.length === 0) throw new Error("the module exports no checks");

let failures = 0;
for (const { name } of checks) {
  let panic;
  const note_panic = (start, length) => {
    // JavaScript receives a 32-bit address as a signed number, so `>>> 0` makes it unsigned.
    panic = Buffer.from(exports.memory.buffer, start >>> 0, length).toString();
  };
  const { exports } = new WebAssembly.Instance(module, { host: { note_panic } });
  try {
    exports[name]();
    console.log(`ok      ${name}`);
  } catch (trap) {
    console.log(`FAILED  ${name}\n${panic ?? trap.stack}`);
    failures += 1;
  }
}
console.log(`${kernel}: ${checks.length - failures} passed, ${failures} failed`);
process.exitCode = failures === 0 ? 0 : 1;
