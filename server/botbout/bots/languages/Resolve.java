import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.repository.internal.MavenRepositorySystemUtils;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.connector.basic.BasicRepositoryConnectorFactory;
import org.eclipse.aether.repository.LocalRepository;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.spi.connector.RepositoryConnectorFactory;
import org.eclipse.aether.spi.connector.transport.*;
import org.eclipse.aether.util.filter.ScopeDependencyFilter;
import org.eclipse.aether.util.repository.SimpleArtifactDescriptorPolicy;

/**
 * Copies the jars that wanted:wanted:0 needs: Resolve LOCAL_REPOSITORY OUT REGISTRY...
 * It calls Maven's own resolver, since `mvn` does nothing without a plug-in from the network.
 */
public class Resolve {
    public static void main(String[] arguments) throws IOException {
        var services = MavenRepositorySystemUtils.newServiceLocator();
        services.addService(RepositoryConnectorFactory.class, BasicRepositoryConnectorFactory.class);
        services.setServices(TransporterFactory.class, new TransporterFactory() {
            public Transporter newInstance(org.eclipse.aether.RepositorySystemSession session, RemoteRepository from) {
                return new Downloader(from.getUrl());
            }

            public float getPriority() { return 0; }
        });
        var system = services.getService(RepositorySystem.class);
        var session = MavenRepositorySystemUtils.newSession();
        session.setLocalRepositoryManager(system.newLocalRepositoryManager(session, new LocalRepository(arguments[0])));
        session.setSystemProperties(System.getProperties());
        session.setIgnoreArtifactDescriptorRepositories(true);
        session.setArtifactDescriptorPolicy(new SimpleArtifactDescriptorPolicy(true, false));
        List<RemoteRepository> registries = new ArrayList<>();
        for (int place = 2; place < arguments.length; place++) {
            registries.add(new RemoteRepository.Builder("gateway" + place, "default", arguments[place]).build());
        }
        try {
            var project = new DefaultArtifact("wanted:wanted:pom:0");
            var pom = system.readArtifactDescriptor(session, new ArtifactDescriptorRequest(project, registries, null));
            var wanted = new CollectRequest(pom.getDependencies(), pom.getManagedDependencies(), registries);
            wanted.setRootArtifact(project);
            var request = new DependencyRequest(wanted, new ScopeDependencyFilter("system", "test"));
            int place = 0;
            for (var result : system.resolveDependencies(session, request).getArtifactResults()) {
                var jar = result.getArtifact();
                if (jar.getExtension().equals("jar")) {
                    String name = String.format("%04d %s %s %s.jar", place++, jar.getGroupId(), jar.getArtifactId(), jar.getBaseVersion());
                    Files.copy(jar.getFile().toPath(), Path.of(arguments[1], name));
                }
            }
        } catch (RepositoryException error) {
            Throwable cause = error;
            while (cause.getCause() != null && !(cause.getCause() instanceof IOException)) cause = cause.getCause();
            System.err.println(("unresolved: " + cause.getMessage()).replace('\n', ' '));
            System.exit(1);
        }
    }

    /** Reaches only the gateway, whichever repository a package's POM names. */
    static class Downloader extends AbstractTransporter {
        private final String registry;

        Downloader(String registry) { this.registry = registry; }

        private InputStream open(TransportTask task) throws IOException {
            if (!registry.startsWith(System.getenv("REGISTRY") + "/")) throw new IOException("refused");
            var connection = (HttpURLConnection) URI.create(registry + "/" + task.getLocation()).toURL().openConnection();
            return connection.getInputStream();
        }

        protected void implPeek(PeekTask task) throws IOException { open(task).close(); }

        protected void implGet(GetTask task) throws Exception { utilGet(task, open(task), true, -1, false); }

        protected void implPut(PutTask task) { throw new UnsupportedOperationException(); }

        protected void implClose() {}

        public int classify(Throwable error) { return error instanceof java.io.FileNotFoundException ? ERROR_NOT_FOUND : ERROR_OTHER; }
    }
}
