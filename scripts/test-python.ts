// Runs only the Python tests. Further arguments go to pytest.
import { testPythonPackage } from "./python.ts";

testPythonPackage(process.argv.slice(2));
