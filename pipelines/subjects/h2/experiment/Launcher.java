import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.h2.engine.Constants;
import org.h2.tools.Server;
import org.jacoco.agent.rt.RT;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IBundleCoverage;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.tools.ExecFileLoader;

/**
 * Runs the console, and takes one command a connection on the port that it writes to the file
 * -Dcontrol. Restarting within one JVM closes the database in a fraction of a real restart's time.
 */
public final class Launcher {
    public static void main(String[] arguments) throws Exception {
        ServerSocket control = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Files.writeString(Path.of(System.getProperty("control")), "" + control.getLocalPort());
        Server console = start(arguments);
        while (true) {
            try (Socket socket = control.accept();
                    PrintStream answer = new PrintStream(socket.getOutputStream())) {
                switch (new BufferedReader(new InputStreamReader(socket.getInputStream())).readLine()) {
                    case "restart" -> {
                        console.stop();
                        console = start(arguments);
                    }
                    case "coverage" -> writeCoverage(answer);
                    default -> describe(answer);
                }
            }
        }
    }

    private static Server start(String[] arguments) throws Exception {
        Server console = Server.createWebServer(arguments).start();
        // What starting up runs is no session's doing.
        if (ClassLoader.getSystemResource("org/jacoco/agent/rt/RT.class") != null) {
            RT.getAgent().reset();
        }
        return console;
    }

    private static void writeCoverage(PrintStream out) throws IOException {
        ExecFileLoader loader = new ExecFileLoader();
        loader.load(new ByteArrayInputStream(RT.getAgent().getExecutionData(true)));
        StringBuilder report = new StringBuilder();
        for (ISourceFileCoverage file : analyse(loader.getExecutionDataStore()).getSourceFiles()) {
            report.append("SF:" + file.getPackageName() + "/" + file.getName() + "\n");
            for (int line = file.getFirstLine(); line <= file.getLastLine(); line++) {
                if (file.getLine(line).getInstructionCounter().getCoveredCount() > 0) {
                    report.append("DA:" + line + ",1\n");
                }
            }
            report.append("end_of_record\n");
        }
        out.print(report);
    }

    private static void describe(PrintStream out) throws IOException {
        IBundleCoverage all = analyse(new ExecutionDataStore()).getBundle("console");
        out.printf(
                "{\"type\":\"subject\",\"name\":\"H2 Console\",\"version\":\"%s\",\"language\":\"Java\","
                        + "\"classes\":%d,\"methods\":%d,\"conditions\":%d,\"lines\":%d,\"counted_by\":"
                        + "\"JaCoCo, on org.h2.server.web; branches for conditions; lines that hold code\"}%n",
                Constants.VERSION,
                all.getClassCounter().getTotalCount(),
                all.getMethodCounter().getTotalCount(),
                all.getBranchCounter().getTotalCount(),
                all.getLineCounter().getTotalCount());
    }

    private static CoverageBuilder analyse(ExecutionDataStore executed) throws IOException {
        CoverageBuilder coverage = new CoverageBuilder();
        Analyzer analyzer = new Analyzer(executed, coverage);
        try (JarFile jar = new JarFile(Server.class.getProtectionDomain().getCodeSource().getLocation().getPath())) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().startsWith("org/h2/server/web/") && entry.getName().endsWith(".class")) {
                    try (InputStream bytes = jar.getInputStream(entry)) {
                        analyzer.analyzeClass(bytes, entry.getName());
                    }
                }
            }
        }
        return coverage;
    }
}
