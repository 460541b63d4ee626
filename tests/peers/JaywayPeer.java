import com.jayway.jsonpath.InvalidPathException;
import com.jayway.jsonpath.JsonPath;
import com.jayway.jsonpath.PathNotFoundException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import net.minidev.json.JSONValue;

/**
 * Reads lines of PATH, a tab and DOCUMENT. Answers each with what Jayway selects, as a JSON array,
 * or with `refused` (the path) or `failed` (an exception).
 */
public class JaywayPeer {
  public static void main(String[] args) throws IOException {
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var out = new PrintStream(System.out, false, StandardCharsets.UTF_8);
    for (String line; (line = in.readLine()) != null; ) {
      String[] parts = line.split("\t", 2);
      out.println(answer(parts[0], parts[1]));
    }
    out.flush();
  }

  private static String answer(String text, String document) {
    JsonPath path;
    try {
      path = JsonPath.compile(text);
    } catch (InvalidPathException e) {
      return "refused";
    }
    try {
      Object result = path.read(document);
      String json = JSONValue.toJSONString(result);
      boolean isList = !path.isDefinite() || result instanceof Set;
      return isList ? json : "[" + json + "]";
    } catch (PathNotFoundException e) {
      return "[]";
    } catch (RuntimeException e) {
      return "failed";
    }
  }
}
